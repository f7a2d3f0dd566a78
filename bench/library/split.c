#include "common.h"
#include <ctype.h>

static u64 run(u32 size) {
    Rng rng = {1};
    SpanU8 text = prose(262144, &rng);
    u64 hash = 0;
    for (u32 round = 0; round < size; round++) {
        for (u8 *at = text.ptr + round, *limit = text.ptr + text.len; at < limit;) {
            u8 *found = memchr(at, 'e', limit - at), *end = found ? found : limit, *next = end + 1;
            while (at < end && isspace(*at)) at++;
            while (at < end && isspace(end[-1])) end--;
            hash = mix(hash, end - at);
            at = next;
        }
    }
    return hash;
}
