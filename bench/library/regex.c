#include "common.h"
#include <regex.h>

static const char *const PATTERNS[4] = {"nation", "[0-9]+[.,][0-9]+", "(cat|dog|bird)s? ", "^[a-m].*ing"};
static u64 run(u32 size) {
    Rng rng = {1};
    SpanU8 text = prose(500000, &rng);
    u64 hash = 0;
    for (u32 round = 0; round < size; round++)
        for (int k = 0; k < 4; k++) {
            regex_t program;
            if (regcomp(&program, PATTERNS[k], REG_EXTENDED | REG_NOSUB)) exit(1);
            for (usize at = 0; at < text.len;) {
                u8 *end = memchr(text.ptr + at, '\n', text.len - at);
                usize length = end ? end - text.ptr - at : text.len - at;
                regmatch_t range = {0, length};
                if (!regexec(&program, (char *)text.ptr + at, 0, &range, REG_STARTEND)) hash = mix(hash, length);
                at += length + 1;
            }
            regfree(&program);
        }
    return hash;
}
