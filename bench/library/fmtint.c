#include "common.h"

static u64 run(u32 size) {
    Rng rng = {1};
    char buffer[32];
    u64 hash = 0;
    for (u32 round = 0; round < size; round++) {
        u32 shift = rng_below(&rng, 60);
        int length = snprintf(buffer, sizeof buffer, "%" PRId64, (i64)rng.state >> shift);
        hash = mix(hash, length + (u64)strtoll(buffer, NULL, 10));
    }
    return hash;
}
