#define _GNU_SOURCE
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

enum { MOST = 15, HALF = 7 };
typedef struct { u64 value; } Id;
typedef struct { u16 region; u32 street; } Place;
typedef struct { i64 balance; u32 visits, flags; u64 opened; } Account;
typedef struct { usize index; bool found; } Position;
static i32 Id_compare(const Id *a, const Id *b) { return a->value < b->value ? -1 : a->value > b->value ? 1 : 0; }
static i32 Place_compare(const Place *a, const Place *b) { return a->region != b->region ? a->region - b->region : (i32)a->street - (i32)b->street; }
#define P(at) ITEM(tree->pages, at)
#define BTREE(K, V) \
typedef struct { usize count; bool leaf; K keys[15]; V values[15]; u32 children[16]; } K##Page; \
typedef SPAN_OF(K##Page) K##Pages; \
typedef struct { K##Pages pages; u32 used, root; } K##Tree; \
static Position K##_locate(const K##Page *page, K key) { \
    usize low = 0, high = page->count; \
    while (low < high) { \
        usize middle = (low + high) / 2; \
        i32 order = K##_compare(&ELEM(page->keys, middle), &key); \
        if (order == 0) return (Position){middle, true}; \
        if (order < 0) low = middle + 1; else high = middle; \
    } \
    return (Position){low, false}; \
} \
static bool K##_get(const K##Tree *tree, K key, V *out) { \
    for (u32 at = tree->root;;) { \
        Position p = K##_locate(&P(at), key); \
        if (p.found) { *out = ELEM(P(at).values, p.index); return true; } \
        if (P(at).leaf) return false; \
        at = ELEM(P(at).children, p.index); \
    } \
} \
static bool K##_fresh(K##Tree *tree, bool leaf, u32 *out) { \
    if (tree->used == tree->pages.len) return false; \
    P(tree->used).count = 0; \
    P(tree->used).leaf = leaf; \
    *out = tree->used++; \
    return true; \
} \
static void K##_insert_at(K##Page *page, usize index, K key, V value, u32 right) { \
    for (usize i = page->count; i > index; i--) { \
        ELEM(page->keys, i) = ELEM(page->keys, i - 1); \
        ELEM(page->values, i) = ELEM(page->values, i - 1); \
        ELEM(page->children, i + 1) = ELEM(page->children, i); \
    } \
    ELEM(page->keys, index) = key; \
    ELEM(page->values, index) = value; \
    ELEM(page->children, index + 1) = right; \
    page->count++; \
} \
static bool K##_split(K##Tree *tree, u32 parent, usize index) { \
    u32 left = ELEM(P(parent).children, index), right; \
    if (!K##_fresh(tree, P(left).leaf, &right)) return false; \
    for (usize i = 0; i < HALF; i++) { P(right).keys[i] = P(left).keys[HALF + 1 + i]; P(right).values[i] = P(left).values[HALF + 1 + i]; } \
    for (usize i = 0; i <= HALF; i++) P(right).children[i] = P(left).children[HALF + 1 + i]; \
    P(left).count = HALF; \
    P(right).count = HALF; \
    K##_insert_at(&P(parent), index, P(left).keys[HALF], P(left).values[HALF], right); \
    return true; \
} \
static bool K##_put(K##Tree *tree, K key, V value) { \
    if (P(tree->root).count == MOST) { \
        u32 top; \
        if (!K##_fresh(tree, false, &top)) return false; \
        P(top).children[0] = tree->root; \
        tree->root = top; \
        if (!K##_split(tree, top, 0)) return false; \
    } \
    for (u32 at = tree->root;;) { \
        Position p = K##_locate(&P(at), key); \
        if (p.found) { ELEM(P(at).values, p.index) = value; return true; } \
        if (P(at).leaf) { K##_insert_at(&P(at), p.index, key, value, 0); return true; } \
        u32 child = ELEM(P(at).children, p.index); \
        if (P(child).count != MOST) at = child; \
        else if (!K##_split(tree, at, p.index)) return false; \
    } \
} \
static K##Tree K##_create(usize capacity) { \
    K##Tree tree = {NEW(K##Pages, capacity), 1, 0}; \
    for (usize i = 0; i < capacity; i++) tree.pages.ptr[i] = (K##Page){.leaf = true}; \
    return tree; \
}
BTREE(Id, Account)
BTREE(Place, u32)
static u64 run(u32 size) {
    IdTree accounts = Id_create(4000);
    PlaceTree places = Place_create(4000);
    Rng rng = {3};
    u64 hash = 0;
    for (u32 step = 0; step < size; step++) {
        if (step % 50000 == 0) { accounts.used = 0; if (!Id_fresh(&accounts, true, &accounts.root)) exit(1); }
        Id id = {(u64)rng_below(&rng, 25000) * 7919};
        Account account = {0};
        Id_get(&accounts, id, &account);
        account.balance += rng_below(&rng, 100);
        account.visits++;
        if (!Id_put(&accounts, id, account)) exit(1);
        Place place;
        place.region = rng_below(&rng, 50);
        place.street = rng_below(&rng, 400);
        u32 seen = 0;
        Place_get(&places, place, &seen);
        if (!Place_put(&places, place, seen + account.visits)) exit(1);
        hash = mix(hash, account.balance + seen);
    }
    return hash;
}

int main(int argc, char **argv) {
    if (argc < 2) return 1;
    printf("%" PRIu64 "\n", run((u32)strtoul(argv[1], NULL, 10)));
    return 0;
}
