/* What the twins of the applications share: the seeded generator, the checksum, lists, text and `main`. */
#ifndef COMMON_H
#define COMMON_H

#include "../checked.h"
#include <string.h>

typedef float f32;

typedef struct { u64 state; } Rng;
static inline u32 rng_next(Rng *r) {
    r->state = r->state * 6364136223846793005u + 1442695040888963407u;
    return (u32)(r->state >> 33);
}
static inline u32 rng_below(Rng *r, u32 bound) { return rng_next(r) % bound; }
static inline u64 mix(u64 hash, u64 value) { return (hash ^ value) * 1099511628211u + 1; }

#define NEW(Type, count) ((Type){calloc((count), sizeof(*((Type *)0)->ptr)), (count)})
#define STR(text) ((SpanU8){(u8 *)(text), sizeof(text) - 1})
/* Passes a failure on, as Zero's `check` does. */
#define CHECK(ok) do { if (!(ok)) return false; } while (0)

static inline bool equal(SpanU8 a, SpanU8 b) { return a.len == b.len && !memcmp(a.ptr, b.ptr, a.len); }
static inline u64 hash_text(SpanU8 text) {
    u64 hash = 14695981039346656037u;
    for (usize i = 0; i < text.len; i++) hash = (hash ^ ITEM(text, i)) * 1099511628211;
    return hash;
}

/* Lists double when they are full. ITEM and SLICE work on them as on spans. */
#define LIST_OF(T) struct { T *ptr; usize len, cap; }
#define RESERVE(list, extra) do { \
    if ((list).cap - (list).len < (extra)) { \
        (list).cap = (list).cap * 2 + (extra) + 3; \
        if (!((list).ptr = realloc((list).ptr, (list).cap * sizeof(*(list).ptr)))) exit(1); \
    } } while (0)
#define PUSH(list, ...) do { \
    __typeof__(*(list).ptr) item_ = (__VA_ARGS__); \
    RESERVE(list, 1); \
    (list).ptr[(list).len++] = item_; } while (0)
#define VIEW(Type, list) ((Type){(list).ptr, (list).len})

typedef LIST_OF(u8) Text;
static inline void text_push(Text *text, u8 byte) { PUSH(*text, byte); }
static inline void text_append(Text *text, SpanU8 bytes) {
    RESERVE(*text, bytes.len);
    memcpy(text->ptr + text->len, bytes.ptr, bytes.len);
    text->len += bytes.len;
}
/* By hand, as a C programmer who cares would: snprintf is several times slower. */
static inline void text_number(Text *text, u64 value) {
    u8 digits[20];
    usize at = 20;
    do { digits[--at] = '0' + value % 10; value /= 10; } while (value);
    text_append(text, (SpanU8){digits + at, 20 - at});
}

static u64 run(u32 size);

int main(int argc, char **argv) {
    if (argc < 2) return 1;
    printf("%" PRIu64 "\n", run((u32)strtoul(argv[1], NULL, 10)));
    return 0;
}

#endif
