#include "common.h"

static int order(const void *a, const void *b) { u32 x = *(const u32 *)a, y = *(const u32 *)b; return (x > y) - (x < y); }
static u64 run(u32 size) {
    Rng rng = {1};
    SpanU32 items = NEW(SpanU32, 100000);
    u64 hash = 0;
    for (u32 round = 0; round < size; round++) {
        for (int i = 0; i < 100000; i++) ITEM(items, i) = rng_next(&rng) >> (round % 2 * 23);
        qsort(items.ptr, items.len, sizeof(u32), order);
        hash = mix(hash, ITEM(items, rng_below(&rng, 100000)));
    }
    return hash;
}
