#include "common.h"
#include <regex.h>

static u64 run(u32 size) {
    Rng rng = {1};
    SpanU8 text = prose(262144, &rng);
    const char *patterns[4] = {"[a-z]+", "[a-z]+ing", "[0-9][.,][0-9]", "(at|on|in) [a-z]{3,}"};
    u64 hash = 0;
    for (u32 round = 0; round < size; round++) {
        for (int k = 0; k < 4; k++) {
            regex_t program;
            if (regcomp(&program, patterns[k], REG_EXTENDED)) exit(1);
            u64 count = 0;
            for (usize at = round;; count++) {
                regmatch_t found = {0, text.len - at};
                if (regexec(&program, (char *)text.ptr + at, 1, &found, REG_STARTEND)) break;
                at += found.rm_eo;
            }
            regfree(&program);
            hash = mix(hash, count);
        }
    }
    return hash;
}
