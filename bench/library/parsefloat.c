#include "common.h"

static u64 run(u32 size) {
    Rng rng = {1};
    char price[] = "0000.00", wide[] = "0.0000000000000000e-00";
    u64 hash = 0;
    for (u32 round = 0; round < size; round++) {
        for (int i = 0; i < 7; i++) if (i != 4) price[i] = 48 + rng_below(&rng, 10);
        for (int i = 0; i < 18; i++) if (i != 1) wide[i] = 48 + rng_below(&rng, 10);
        wide[20] = 48 + rng_below(&rng, 2);
        wide[21] = 48 + rng_below(&rng, 10);
        hash = mix(hash, (u64)(strtod(price, NULL) * 1e12));
        hash = mix(hash, (u64)(strtod(wide, NULL) * 1e17));
    }
    return hash;
}
