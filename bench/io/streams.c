// The twin of streams.0.
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define WORD(text) {text, sizeof text - 1}
static const struct { const char *bytes; size_t length; } WORDS[] = {
  WORD("a "), WORD("small "), WORD("write "), WORD("of "), WORD("several "), WORD("bytes, "), WORD("repeatedly"), WORD("\n"),
};

int main(int argc, char **argv) {
  const char *job = argv[1];
  uint64_t count = strtoull(argv[2], NULL, 10);
  if (strcmp(job, "words") == 0) {
    for (uint64_t at = 0; at < count; at++) fwrite(WORDS[at % 8].bytes, 1, WORDS[at % 8].length, stdout);
  } else if (strcmp(job, "bytes") == 0) {
    for (uint64_t at = 0; at < count; at++) putchar(32 + at % 64);
  } else if (strcmp(job, "numbers") == 0) {
    for (uint64_t at = 0; at < count / 2; at++) printf("%" PRIu64 "\n", at);
  } else {
    char *line = NULL;
    size_t capacity = 0;
    uint64_t total = 0;
    for (ssize_t length; (length = getline(&line, &capacity, stdin)) > 0;) total = total * 31 + length - (line[length - 1] == '\n');
    printf("%" PRIu64, total);
  }
  return fflush(stdout) != 0 || ferror(stdout);
}
