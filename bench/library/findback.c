#include "common.h"

static u64 run(u32 size) {
    Rng rng = {1};
    SpanU8 text = prose(262144, &rng);
    for (int i = 0; i < 512; i++) ITEM(text, rng_below(&rng, 262144)) = 35;
    u64 hash = 0;
    for (u32 round = 0; round < size; round++) {
        usize end = text.len - round % 1000;
        for (u8 *found; (found = memrchr(text.ptr, 35, end));) hash = mix(hash, end = found - text.ptr);
    }
    return hash;
}
