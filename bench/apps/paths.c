#include "common.h"

enum { WIDTH = 240, HEIGHT = 180, CELLS = WIDTH * HEIGHT };
#define FAR 0xffffffffu
typedef struct { i32 x, y; } Point;
static const Point STEPS[4] = {{1, 0}, {0, 1}, {-1, 0}, {0, -1}};
enum { ROAD, GRASS, FOREST, WATER };
typedef struct { u32 estimate, cost; Point point; } Open;
typedef struct { u32 cost; Point from; } Visit;
typedef SPAN_OF(Visit) Visits;
typedef struct { u32 cost, steps; } Route;
typedef struct { u32 weight, from, to; } Edge;
typedef struct { SpanU32 parents, sizes; } Forest;

#define HEAP(T, name) \
    typedef LIST_OF(T) T##Heap; \
    static void name##_push(T##Heap *heap, T item) { \
        PUSH(*heap, item); \
        T##Heap items = *heap; \
        usize at = items.len - 1; \
        for (; at > 0 && name##_before(&item, &ITEM(items, (at - 1) / 2)); at = (at - 1) / 2) \
            ITEM(items, at) = ITEM(items, (at - 1) / 2); \
        ITEM(items, at) = item; \
    } \
    static bool name##_pop(T##Heap *heap, T *top) { \
        CHECK(heap->len > 0); \
        T last = heap->ptr[--heap->len]; \
        T##Heap items = *heap; \
        if (items.len == 0) { *top = last; return true; } \
        *top = ITEM(items, 0); \
        usize at = 0; \
        while (2 * at + 1 < items.len) { \
            usize child = 2 * at + 1; \
            if (child + 1 < items.len && name##_before(&ITEM(items, child + 1), &ITEM(items, child))) child++; \
            if (!name##_before(&ITEM(items, child), &last)) break; \
            ITEM(items, at) = ITEM(items, child); \
            at = child; \
        } \
        ITEM(items, at) = last; \
        return true; \
    }
static bool open_before(const Open *a, const Open *b) { return a->estimate < b->estimate || (a->estimate == b->estimate && a->cost > b->cost); }
static bool edge_before(const Edge *a, const Edge *b) { return a->weight < b->weight; }
HEAP(Open, open)
HEAP(Edge, edge)

static Point plus(Point a, Point b) { return (Point){a.x + b.x, a.y + b.y}; }
static u32 distance(Point a, Point b) { return abs(a.x - b.x) + abs(a.y - b.y); }
static u32 cell(Point p) { return p.y * WIDTH + p.x; }
static bool toll(SpanU8 grid, Point p, u32 *price) {
    if (p.x < 0 || p.y < 0 || p.x >= WIDTH || p.y >= HEIGHT) return false;
    switch (ITEM(grid, cell(p))) {
    case ROAD: *price = 2; return true;
    case GRASS: *price = 3; return true;
    case FOREST: *price = 7; return true;
    default: return false;
    }
}
static bool find_route(SpanU8 grid, Visits visits, Point start, Point goal, Route *route) {
    for (usize i = 0; i < visits.len; i++) visits.ptr[i] = (Visit){FAR, start};
    ITEM(visits, cell(start)).cost = 0;
    OpenHeap open = {0};
    open_push(&open, (Open){2 * distance(start, goal), 0, start});
    Open here;
    bool found;
    while ((found = open_pop(&open, &here)) && distance(here.point, goal) != 0) {
        if (here.cost > ITEM(visits, cell(here.point)).cost) continue;
        for (int i = 0; i < 4; i++) {
            Point next = plus(here.point, ELEM(STEPS, i));
            u32 price;
            if (toll(grid, next, &price) && here.cost + price < ITEM(visits, cell(next)).cost) {
                u32 cost = here.cost + price;
                ITEM(visits, cell(next)) = (Visit){cost, here.point};
                open_push(&open, (Open){cost + 2 * distance(next, goal), cost, next});
            }
        }
    }
    free(open.ptr);
    CHECK(found);
    *route = (Route){ITEM(visits, cell(goal)).cost, 0};
    for (Point back = goal; distance(back, start) != 0; back = ITEM(visits, cell(back)).from) route->steps++;
    return true;
}
static u32 root(Forest *f, u32 at) {
    while (ITEM(f->parents, at) != at) {
        ITEM(f->parents, at) = ITEM(f->parents, ITEM(f->parents, at));
        at = ITEM(f->parents, at);
    }
    return at;
}
static bool join(Forest *f, u32 left, u32 right) {
    u32 a = root(f, left), b = root(f, right);
    if (a == b) return false;
    if (ITEM(f->sizes, a) < ITEM(f->sizes, b)) {
        ITEM(f->parents, a) = b;
        ITEM(f->sizes, b) += ITEM(f->sizes, a);
    } else {
        ITEM(f->parents, b) = a;
        ITEM(f->sizes, a) += ITEM(f->sizes, b);
    }
    return true;
}
static u64 spanning_weight(SpanU8 grid, Forest *forest, Rng *rng) {
    EdgeHeap edges = {0};
    for (i32 y = 0; y < HEIGHT; y++)
        for (i32 x = 0; x < WIDTH; x++) {
            Point point = {x, y};
            ITEM(forest->parents, cell(point)) = cell(point);
            ITEM(forest->sizes, cell(point)) = 1;
            for (int i = 0; i < 2; i++) {
                Point next = plus(point, ELEM(STEPS, i));
                u32 near, far;
                bool has_near = toll(grid, point, &near), has_far = toll(grid, next, &far);
                if (has_near && has_far) edge_push(&edges, (Edge){(near + far) * 100 + rng_below(rng, 100), cell(point), cell(next)});
            }
        }
    u64 total = 0;
    for (Edge edge; edge_pop(&edges, &edge);) if (join(forest, edge.from, edge.to)) total += edge.weight;
    free(edges.ptr);
    return total;
}
static Point random_point(Rng *rng) {
    i32 x = rng_below(rng, WIDTH);
    return (Point){x, rng_below(rng, HEIGHT)};
}
static u64 run(u32 size) {
    const u8 kinds[8] = {ROAD, ROAD, GRASS, GRASS, GRASS, FOREST, FOREST, WATER};
    SpanU8 grid = NEW(SpanU8, CELLS);
    Visits visits = NEW(Visits, CELLS);
    Forest forest = {NEW(SpanU32, CELLS), NEW(SpanU32, CELLS)};
    Rng rng = {37};
    u64 hash = 0;
    for (u32 round = 0; round < size; round++) {
        for (usize i = 0; i < CELLS; i++) ITEM(grid, i) = ELEM(kinds, rng_below(&rng, 8));
        for (int trip = 0; trip < 12; trip++) {
            Point start = random_point(&rng), goal = random_point(&rng);
            Route route;
            if (!find_route(grid, visits, start, goal, &route)) route = (Route){FAR, 0};
            hash = mix(mix(hash, route.cost), route.steps);
        }
        hash = mix(hash, spanning_weight(grid, &forest, &rng));
    }
    return hash;
}
