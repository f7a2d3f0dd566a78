#include "common.h"

static u64 run(u32 size) {
    Rng rng = {1};
    SpanU8 text = prose(262144, &rng);
    memcpy(text.ptr + 8192, text.ptr, 8192);
    u64 hash = 0;
    for (u32 round = 0; round < size; round++) {
        u8 *at = text.ptr + round % 4096;
        if (!memcmp(at, at + 8192, 4096)) hash = mix(hash, memcmp(at + 1, at + 8193, 4096));
    }
    return hash;
}
