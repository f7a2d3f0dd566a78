#include "common.h"

static const SpanU8 NEEDLES[4] = {STR("the"), STR("nation"), STR("window seat"), STR("something absent")};
static u64 run(u32 size) {
    Rng rng = {1};
    SpanU8 text = prose(262144, &rng);
    u64 hash = 0;
    for (u32 round = 0; round < size; round++)
        for (int k = 0; k < 4; k++)
            for (usize at = round; at < text.len;) {
                u8 *found = memmem(text.ptr + at, text.len - at, NEEDLES[k].ptr, NEEDLES[k].len);
                at = (found ? found - text.ptr : text.len) + 1;
                hash = mix(hash, at);
            }
    return hash;
}
