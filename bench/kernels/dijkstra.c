/* The C twin of dijkstra.0. */
#include "../checked.h"

static u64 next_random(u64 state) { return state * 6364136223846793005u + 1442695040888963407u; }

static u32 high_bits(u64 state) { return (u32)(state / 4294967296u); }

enum { NODE_COUNT = 2000 };
static const u32 UNREACHED = 4000000000u;

typedef struct { u16 to, weight; } Edge;
typedef struct { u32 distance, node; } Entry;
typedef struct { usize length; Entry entries[8192]; } Heap;
typedef SPAN_OF(Edge) SpanEdge;

static void push(Heap *self, Entry entry) {
    usize at = self->length++;
    while (at > 0) {
        usize parent = (at - 1) / 2;
        if (ELEM(self->entries, parent).distance <= entry.distance) break;
        ELEM(self->entries, at) = ELEM(self->entries, parent);
        at = parent;
    }
    ELEM(self->entries, at) = entry;
}

static Entry pop(Heap *self) {
    Entry top = self->entries[0];
    self->length--;
    Entry last = ELEM(self->entries, self->length);
    usize at = 0;
    while (at * 2 + 1 < self->length) {
        usize child = at * 2 + 1;
        if (child + 1 < self->length && ELEM(self->entries, child + 1).distance < ELEM(self->entries, child).distance) child++;
        if (last.distance <= ELEM(self->entries, child).distance) break;
        ELEM(self->entries, at) = ELEM(self->entries, child);
        at = child;
    }
    ELEM(self->entries, at) = last;
    return top;
}

static u64 search(SpanU32 first_edge, SpanEdge edges, SpanU32 distances, u32 source) {
    Heap heap = {0};
    for (usize node = 0; node < distances.len; node++) ITEM(distances, node) = UNREACHED;
    ITEM(distances, source) = 0;
    push(&heap, (Entry){0, source});
    u64 total = 0;
    while (heap.length > 0) {
        Entry nearest = pop(&heap);
        if (nearest.distance > ITEM(distances, nearest.node)) continue;
        total += nearest.distance;
        for (u32 index = ITEM(first_edge, nearest.node), end = ITEM(first_edge, nearest.node + 1); index < end; index++) {
            Edge edge = ITEM(edges, index);
            u32 distance = nearest.distance + edge.weight;
            if (distance < ITEM(distances, edge.to)) {
                ITEM(distances, edge.to) = distance;
                push(&heap, (Entry){distance, edge.to});
            }
        }
    }
    return total;
}

static u64 run(u32 searches) {
    u32 first_edge[2001] = {0};
    Edge edges[16000] = {0};
    u32 distances[2000] = {0};
    u64 state = searches;
    u32 count = 0;
    for (usize node = 0; node < NODE_COUNT; node++) {
        state = next_random(state);
        for (u32 made = 0, end = 1 + high_bits(state) % 8; made < end; made++) {
            state = next_random(state);
            ELEM(edges, count) = (Edge){high_bits(state) % 2000, 1 + high_bits(state) / 2000 % 99};
            count++;
        }
        ELEM(first_edge, node + 1) = count;
    }
    u64 checksum = 0;
    for (u32 round = 0; round < searches; round++) {
        SpanEdge made = SLICE(SpanEdge, SPAN(SpanEdge, edges), 0, count);
        checksum = checksum * 31 + search(SPAN(SpanU32, first_edge), made, SPAN(SpanU32, distances), round % 2000);
    }
    return checksum;
}

int main(int argc, char **argv) {
    if (argc < 2) return 1;
    printf("%" PRIu64 "\n", run((u32)strtoul(argv[1], NULL, 10)));
    return 0;
}
