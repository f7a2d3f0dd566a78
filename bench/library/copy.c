#include "common.h"

static u64 run(u32 size) {
    Rng rng = {1};
    SpanU8 text = prose(32768, &rng);
    u64 hash = 0;
    for (u32 round = 0; round < size; round++) {
        for (int k = 0; k < 1024; k++) {
            usize length = 1 + rng_below(&rng, 64);
            if (k % 16 == 0) length *= 64;
            usize to = rng_below(&rng, 16384), from = rng_below(&rng, 16384);
            memmove(text.ptr + to, text.ptr + from, length);
            if (k % 8 == 1) memset(text.ptr + from, k, length);
        }
        hash = mix(hash, ITEM(text, round % 16384));
    }
    return hash;
}
