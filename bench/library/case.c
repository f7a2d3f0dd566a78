#include "common.h"
#include <ctype.h>

static u64 run(u32 size) {
    Rng rng = {1};
    SpanU8 text = prose(262144, &rng);
    SpanU8 out = NEW(SpanU8, 600000);
    u64 hash = 0;
    for (u32 round = 0; round < size; round++) {
        for (usize at = round; at < text.len; at++) out.ptr[at - round] = toupper(text.ptr[at]);
        for (usize at = 0; at < 4000; at++)
            if (!strncasecmp((char *)out.ptr + at * 64, (char *)text.ptr + round + at * 64, 4 + at % 60)) hash = mix(hash, out.ptr[at]);
    }
    return hash;
}
