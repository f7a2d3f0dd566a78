#include "common.h"

static SpanU8 fresh(usize n) { SpanU8 s = NEW(SpanU8, n); if (!s.ptr) exit(1); __asm__ volatile("" : "+r"(s.ptr)); /* keep the allocation */ return s; }
static u64 touch(SpanU8 b, u8 value) { usize last = b.len - 1; ITEM(b, 0) = value; return ITEM(b, last) + ITEM(b, 0) + last; }
static u64 run(u32 size) {
    Rng rng = {1};
    SpanU8 kept = fresh(16);
    u64 hash = 0;
    for (u32 round = 0; round < size; round++) {
        SpanU8 a = fresh(8 + rng_below(&rng, 56)), b = fresh(8 + rng_below(&rng, 500));
        SpanU8 next = fresh(8 + rng_below(&rng, round % 64 == 0 ? 262144 : 2000));
        free(kept.ptr);
        kept = next;
        hash = mix(hash, touch(a, 1) + touch(b, 2) + touch(kept, 3));
        free(b.ptr);
        free(a.ptr);
    }
    return hash;
}
