#include "common.h"

static u64 run(u32 size) {
    Rng rng = {1};
    SpanU8 text = prose(262144, &rng);
    for (int i = 0; i < 256; i++) ITEM(text, rng_below(&rng, 262144)) = 35;
    u64 hash = 0;
    for (u32 round = 0; round < size; round++)
        for (usize at = round % 1000; at < text.len;) {
            u8 *found = memchr(text.ptr + at, 35, text.len - at);
            at = (found ? found - text.ptr : text.len) + 1;
            hash = mix(hash, at);
        }
    return hash;
}
