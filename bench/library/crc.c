#include "common.h"

static u64 run(u32 size) {
    Rng rng = {1};
    SpanU8 text = prose(262144, &rng);
    u32 table[256];
    for (u32 byte = 0; byte < 256; byte++) {
        table[byte] = byte;
        for (int bit = 0; bit < 8; bit++) table[byte] = table[byte] >> 1 ^ (table[byte] & 1) * 0xedb88320;
    }
    u64 hash = 0;
    for (u32 round = 0; round < size; round++) {
        usize at = rng_below(&rng, 200000), end = at + 16 + rng_below(&rng, 1024);
        u32 state = ~0u;
        for (; at < end; at++) state = state >> 8 ^ table[(state ^ text.ptr[at]) & 255];
        hash = mix(hash, ~state);
    }
    return hash;
}
