#include "common.h"
#include <ctype.h>

static u64 run(u32 size) {
    Rng rng = {1};
    SpanU8 text = prose(262144, &rng);
    u64 hash = 0;
    for (u32 round = 0; round < size; round++) {
        u64 lines = 0, words = 0;
        for (u8 *at = text.ptr + round; (at = memchr(at, 10, text.ptr + text.len - at)); at++) lines++;
        bool before = true;
        for (usize at = round; at < text.len; at++) {
            bool space = isspace(text.ptr[at]);
            words += before & !space;
            before = space;
        }
        hash = mix(mix(hash, lines), words);
    }
    return hash;
}
