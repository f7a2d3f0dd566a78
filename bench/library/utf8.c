#include "common.h"
#include <locale.h>

static u64 run(u32 size) {
    Rng rng = {1};
    SpanU8 text = prose(262144, &rng);
    SpanU8 out = NEW(SpanU8, 600000);
    if (!setlocale(LC_CTYPE, "C.UTF-8")) exit(1);
    usize length = 0;
    for (usize at = 0; at < 200000; at++) {
        u32 point = text.ptr[at];
        if (rng_below(&rng, 4) == 0) {
            point = rng_below(&rng, 50000);
            point = 128 + (point >> rng_below(&rng, 8));
        }
        length += wctomb((char *)out.ptr + length, point);
    }
    u64 hash = 0;
    for (u32 round = 0; round < size; round++) {
        hash = mix(hash, mbstowcs(NULL, (char *)out.ptr, 0));
    }
    return hash;
}
