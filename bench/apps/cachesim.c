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

#define NIL 0xffffffffu
typedef struct { u32 client; u64 key, issued; } Request;
typedef struct { enum { ARRIVE, FETCHED, EXPIRE } tag; union { u32 client; Request request; u64 key; }; } Action;
typedef struct { u64 time; Action action; } Event;
typedef SPAN_OF(Event) Events;
typedef struct { Events items; usize count; } Queue;
static bool before(const Event *a, const Event *b) { return a->time < b->time; }
static void swap(Events items, usize a, usize b) { Event kept = ITEM(items, a); ITEM(items, a) = ITEM(items, b); ITEM(items, b) = kept; }
static bool push(Queue *q, Event item) {
    if (q->count == q->items.len) return false;
    usize at = q->count;
    ITEM(q->items, at) = item;
    q->count = at + 1;
    while (at > 0 && before(&ITEM(q->items, at), &ITEM(q->items, (at - 1) / 2))) { swap(q->items, at, (at - 1) / 2); at = (at - 1) / 2; }
    return true;
}
static bool pop(Queue *q, Event *top) {
    if (q->count == 0) return false;
    *top = ITEM(q->items, 0);
    q->count--;
    ITEM(q->items, 0) = ITEM(q->items, q->count);
    for (usize at = 0; 2 * at + 1 < q->count;) {
        usize child = 2 * at + 1;
        if (child + 1 < q->count && before(&ITEM(q->items, child + 1), &ITEM(q->items, child))) child++;
        if (!before(&ITEM(q->items, child), &ITEM(q->items, at))) break;
        swap(q->items, at, child);
        at = child;
    }
    return true;
}
typedef struct { u64 key; bool fresh; u32 chain, newer, older; } Slot;
typedef SPAN_OF(Slot) Slots;
typedef struct { Slots slots; SpanU32 buckets; u32 used; } Cache;
#define S(i) ITEM(c->slots, i)
static usize bucket(const Cache *c, u64 key) { return ((key * 0x9e3779b97f4a7c15) >> 40) % c->buckets.len; }
static u32 find(const Cache *c, u64 key) {
    u32 at = ITEM(c->buckets, bucket(c, key));
    while (at != NIL && S(at).key != key) at = S(at).chain;
    return at;
}
static void detach(Cache *c, u32 at) { Slot s = S(at); S(s.newer).older = s.older; S(s.older).newer = s.newer; }
static void attach(Cache *c, u32 at) { u32 first = S(0).older; S(at).newer = 0; S(at).older = first; S(first).newer = at; S(0).older = at; }
static u32 evict(Cache *c) {
    u32 victim = S(0).newer;
    detach(c, victim);
    usize home = bucket(c, S(victim).key);
    u32 at = ITEM(c->buckets, home);
    if (at == victim) { ITEM(c->buckets, home) = S(victim).chain; return victim; }
    while (S(at).chain != victim) at = S(at).chain;
    S(at).chain = S(victim).chain;
    return victim;
}
static u32 cache_read(Cache *c, u64 key) {
    u32 at = find(c, key);
    if (at == NIL || !S(at).fresh) return NIL;
    detach(c, at);
    attach(c, at);
    return at;
}
static void cache_store(Cache *c, u64 key) {
    u32 at = find(c, key);
    if (at != NIL) { S(at).fresh = true; return; }
    at = c->used == c->slots.len ? evict(c) : c->used++;
    usize home = bucket(c, key);
    S(at) = (Slot){key, true, ITEM(c->buckets, home), 0, 0};
    ITEM(c->buckets, home) = at;
    attach(c, at);
}
typedef struct { Cache cache; Queue events; Rng rng; u64 handled, hits, waited; } Server;
static bool later(Server *s, u64 now, u32 spread, Action action) { return push(&s->events, (Event){now + 1 + rng_below(&s->rng, spread), action}); }
static bool handle(Server *s, Event e) {
    bool ok = true;
    switch (e.action.tag) {
    case ARRIVE: {
        u64 key = rng_below(&s->rng, 1 + rng_below(&s->rng, 8000));
        if (cache_read(&s->cache, key) == NIL) { ok = later(s, e.time, 900, (Action){FETCHED, .request = {e.action.client, key, e.time}}); break; }
        s->hits++;
        ok = later(s, e.time, 200, (Action){ARRIVE, .client = e.action.client});
        break;
    }
    case FETCHED:
        cache_store(&s->cache, e.action.request.key);
        s->waited += e.time - e.action.request.issued;
        ok = later(s, e.time, 200, (Action){ARRIVE, .client = e.action.request.client});
        if (ok && e.action.request.key % 8 == 0) ok = later(s, e.time, 5000, (Action){EXPIRE, .key = e.action.request.key});
        break;
    case EXPIRE: {
        u32 at = find(&s->cache, e.action.key);
        if (at != NIL) ITEM(s->cache.slots, at).fresh = false;
    }
    }
    s->handled++;
    return ok;
}
static u64 run(u32 size) {
    Server s = {{NEW(Slots, 3000), NEW(SpanU32, 4093), 1}, {NEW(Events, 4096), 0}, {11}};
    memset(s.cache.buckets.ptr, 0xff, 4093 * sizeof(u32));
    for (u32 client = 0; client < 100; client++) if (!later(&s, 0, 200, (Action){ARRIVE, .client = client})) exit(1);
    for (Event e; s.handled < size;) if (!pop(&s.events, &e) || !handle(&s, e)) exit(1);
    return mix(s.hits, s.waited);
}

int main(int argc, char **argv) {
    if (argc < 2) return 1;
    printf("%" PRIu64 "\n", run((u32)strtoul(argv[1], NULL, 10)));
    return 0;
}
