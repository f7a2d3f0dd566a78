#include "common.h"

static u64 run(u32 size) {
    Rng rng = {1};
    SpanU8 left = prose(17000, &rng), right = prose(17000, &rng);
    memcpy(right.ptr, left.ptr, left.len);
    for (int i = 0; i < 64; i++) ITEM(right, i * 256) = 109;
    u64 hash = 0;
    for (u32 round = 0; round < size; round++) {
        usize at = rng_below(&rng, 16384), length = 8 + rng_below(&rng, 256);
        int order = memcmp(left.ptr + at, right.ptr + at, length);
        hash = mix(hash, (order > 0) - (order < 0) + 1);
        if (!memcmp(left.ptr + at + 100, right.ptr + at + 100, length)) hash++;
    }
    return hash;
}
