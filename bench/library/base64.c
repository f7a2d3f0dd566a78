#include "common.h"

static const char SYMBOLS[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
static u64 run(u32 size) {
    Rng rng = {1};
    SpanU8 text = prose(262144, &rng);
    SpanU8 out = NEW(SpanU8, 600000);
    u8 values[256];
    memset(values, 255, 256);
    for (int value = 0; value < 64; value++) values[(u8)SYMBOLS[value]] = value;
    u64 hash = 0;
    for (u32 round = 0; round < size; round++) {
        u8 *from = text.ptr + rng_below(&rng, 200000), *end = from + 3 + 3 * rng_below(&rng, 256), *to = out.ptr, *back = out.ptr + 2000;
        for (; from < end; from += 3) {
            u32 group = from[0] << 16 | from[1] << 8 | from[2];
            for (int shift = 18; shift >= 0; shift -= 6) *to++ = SYMBOLS[group >> shift & 63];
        }
        for (from = out.ptr; from < to; from += 4) {
            u32 a = values[from[0]], b = values[from[1]], c = values[from[2]], d = values[from[3]];
            if ((a | b | c | d) > 63) exit(1);
            for (int shift = 16; shift >= 0; shift -= 8) *back++ = (a << 18 | b << 12 | c << 6 | d) >> shift;
        }
        hash = mix(hash, out.ptr[3] + back[-1]);
    }
    return hash;
}
