#include "common.h"

static u64 run(u32 size) {
    Rng rng = {1};
    SpanU8 text = prose(262144, &rng);
    SpanU8 out = NEW(SpanU8, 600000);
    u64 hash = 0;
    for (u32 round = 0; round < size; round++) {
        u8 *at = text.ptr + round, *limit = text.ptr + text.len, *to = out.ptr;
        for (u8 *found; (found = memmem(at, limit - at, "e t", 3)); at = found + 3) to = mempcpy(mempcpy(to, at, found - at), "<and>", 5);
        to = mempcpy(to, at, limit - at);
        hash = mix(hash, to - out.ptr + out.ptr[1000]);
    }
    return hash;
}
