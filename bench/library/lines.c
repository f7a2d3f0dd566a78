#include "common.h"

static u64 run(u32 size) {
    Rng rng = {1};
    SpanU8 text = prose(2000000, &rng);
    FILE *file = fopen("lines.tmp", "w");
    if (!file || fwrite(text.ptr, 1, text.len, file) != text.len || fclose(file)) exit(1);
    u64 hash = 0;
    char *line = NULL;
    size_t room = 0;
    for (u32 round = 0; round < size; round++) {
        if (!(file = fopen("lines.tmp", "r"))) exit(1);
        for (ssize_t n; (n = getline(&line, &room, file)) > 0;) hash = mix(hash, n - (line[n - 1] == '\n'));
        fclose(file);
    }
    remove("lines.tmp");
    return hash;
}
