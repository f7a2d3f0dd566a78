#include "common.h"

static u64 run(u32 size) {
    Rng rng = {1};
    SpanU8 text = prose(262144, &rng);
    SpanU8 out = NEW(SpanU8, 600000);
    u8 values[256];
    memset(values, 255, 256);
    for (int value = 0; value < 16; value++) values[(u8)"0123456789abcdef"[value]] = values[(u8)"0123456789ABCDEF"[value]] = value;
    u64 hash = 0;
    for (u32 round = 0; round < size; round++) {
        u8 *from = text.ptr + rng_below(&rng, 200000), *end = from + 1 + rng_below(&rng, 256), *to = out.ptr, *back = out.ptr + 2000;
        for (; from < end; from++) {
            *to++ = "0123456789abcdef"[*from >> 4];
            *to++ = "0123456789abcdef"[*from & 15];
        }
        for (from = out.ptr; from < to; from += 2) {
            if ((values[from[0]] | values[from[1]]) > 15) exit(1);
            *back++ = values[from[0]] << 4 | values[from[1]];
        }
        hash = mix(hash, out.ptr[1] + back[-1]);
    }
    return hash;
}
