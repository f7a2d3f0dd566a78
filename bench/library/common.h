/* What the twins of the library's benchmarks share, beyond what those of the applications do. */
#define _GNU_SOURCE
#include "../apps/common.h"

static inline SpanU8 prose(usize length, Rng *rng) {
    SpanU8 letters = STR("eeeeeetttttaaaaoooiiinnnssshhrrddllcumwfgypbvk         ,.019\n"), text = NEW(SpanU8, length);
    for (usize i = 0; i < length; i++) ITEM(text, i) = ITEM(letters, rng_below(rng, 61));
    return text;
}
