#include "common.h"

static u64 run(u32 size) {
    Rng rng = {1};
    char buffer[32];
    u64 hash = 0;
    for (u32 round = 0; round < size; round++) {
        f64 value = rng_next(&rng) + 1000;
        value = round % 2 == 0 ? value / 100.0 : (value * 100000.0 + rng_below(&rng, 100000)) / 1e12;
        int length = snprintf(buffer, sizeof buffer, "%.15g", value);
        for (int i = 0; i < length; i++) hash = mix(hash, buffer[i]);
    }
    return hash;
}
