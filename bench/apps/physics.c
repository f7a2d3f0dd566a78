#include "common.h"
#include <math.h>

#define SIDE 80.0f
#define STEP 0.02f
#define BUCKETS 4096u
#define NONE 0xffffffffu
typedef struct { f32 x, y; } Vec2;
typedef struct { enum { CIRCLE, BOX } tag; union { f32 radius; Vec2 half; }; } Shape;
typedef struct { Vec2 position, velocity; f32 inverse_mass; Shape form; } Body;
typedef struct { Vec2 normal; f32 depth; } Overlap;
typedef struct { u32 first, second; Overlap overlap; f32 impulse; } Contact;
typedef struct { i32 column, row; } Cell;
typedef struct { Cell cell; u32 next; } Entry;
typedef SPAN_OF(Body) Bodies;
typedef SPAN_OF(Entry) Entries;
typedef SPAN_OF(Contact) Contacts;
typedef struct { Bodies bodies; SpanU32 heads; Entries entries; LIST_OF(Contact) contacts; } Space;

static Vec2 plus(Vec2 a, Vec2 b) { return (Vec2){a.x + b.x, a.y + b.y}; }
static Vec2 minus(Vec2 a, Vec2 b) { return (Vec2){a.x - b.x, a.y - b.y}; }
static Vec2 times(Vec2 a, f32 factor) { return (Vec2){a.x * factor, a.y * factor}; }
static f32 dot(Vec2 a, Vec2 b) { return a.x * b.x + a.y * b.y; }
static f32 clamp(f32 value, f32 low, f32 high) { return value < low ? low : value > high ? high : value; }
static f32 sign(f32 value) { return value < 0 ? -1 : 1; }
static void push(Body *b, Vec2 impulse) { b->velocity = plus(b->velocity, times(impulse, b->inverse_mass)); }
static void advance(Body *b) {
    Vec2 moved = plus(b->position, times(b->velocity, STEP));
    b->position = (Vec2){clamp(moved.x, 0, SIDE), clamp(moved.y, 0, SIDE)};
    if (b->position.x != moved.x) b->velocity.x *= -0.5f;
    if (b->position.y != moved.y) b->velocity.y *= -0.5f;
}
static bool circles(Vec2 offset, f32 reach, Overlap *out) {
    f32 squared = dot(offset, offset);
    if (squared >= reach * reach || squared < 1e-12f) return false;
    f32 distance = sqrtf(squared);
    *out = (Overlap){times(offset, 1 / distance), reach - distance};
    return true;
}
static bool box_and_circle(Vec2 offset, Vec2 half, f32 radius, Overlap *out) {
    return circles(minus(offset, (Vec2){clamp(offset.x, -half.x, half.x), clamp(offset.y, -half.y, half.y)}), radius, out);
}
static bool boxes(Vec2 offset, Vec2 reach, Overlap *out) {
    Vec2 depth = minus(reach, (Vec2){fabsf(offset.x), fabsf(offset.y)});
    if (depth.x <= 0 || depth.y <= 0) return false;
    *out = depth.x < depth.y ? (Overlap){{sign(offset.x), 0}, depth.x} : (Overlap){{0, sign(offset.y)}, depth.y};
    return true;
}
static bool collide(const Body *a, const Body *b, Overlap *out) {
    Vec2 offset = minus(b->position, a->position);
    if (a->form.tag == CIRCLE) {
        if (b->form.tag == CIRCLE) return circles(offset, a->form.radius + b->form.radius, out);
        return box_and_circle(offset, b->form.half, a->form.radius, out);
    }
    if (b->form.tag == CIRCLE) return box_and_circle(offset, a->form.half, b->form.radius, out);
    return boxes(offset, plus(a->form.half, b->form.half), out);
}
static u32 bucket(Cell c) { return (c.column * 73856093u ^ c.row * 19349663u) % BUCKETS; }
static void touch(Space *s, u32 index, Cell cell) {
    for (u32 other = ITEM(s->heads, bucket(cell)); other != NONE;) {
        Entry entry = ITEM(s->entries, other);
        Overlap overlap;
        if (entry.cell.column == cell.column && entry.cell.row == cell.row && collide(&ITEM(s->bodies, index), &ITEM(s->bodies, other), &overlap))
            PUSH(s->contacts, (Contact){index, other, overlap});
        other = entry.next;
    }
}
static void find_contacts(Space *s) {
    s->contacts.len = 0;
    memset(s->heads.ptr, 0xff, s->heads.len * sizeof(u32));
    for (u32 index = 0, count = s->bodies.len; index < count; index++) {
        Vec2 position = ITEM(s->bodies, index).position;
        Cell home = {position.x, position.y};
        for (i32 row = home.row - 1; row < home.row + 2; row++)
            for (i32 column = home.column - 1; column < home.column + 2; column++) touch(s, index, (Cell){column, row});
        ITEM(s->entries, index) = (Entry){home, ITEM(s->heads, bucket(home))};
        ITEM(s->heads, bucket(home)) = index;
    }
}
static void resolve(Contact *contact, Body *a, Body *b) {
    Vec2 normal = contact->overlap.normal, tangent = {-normal.y, normal.x}, relative = minus(b->velocity, a->velocity);
    f32 mass = 1 / (a->inverse_mass + b->inverse_mass);
    f32 change = (contact->overlap.depth * 10 - dot(relative, normal)) * mass;
    if (change < -contact->impulse) change = -contact->impulse;
    contact->impulse += change;
    f32 grip = contact->impulse * 0.05f;
    Vec2 impulse = plus(times(normal, change), times(tangent, clamp(-dot(relative, tangent) * mass, -grip, grip)));
    push(a, times(impulse, -1));
    push(b, impulse);
}
static void step(Space *s, Vec2 gravity) {
    for (usize i = 0; i < s->bodies.len; i++) {
        Body *body = &ITEM(s->bodies, i);
        body->velocity = plus(body->velocity, times(gravity, STEP));
    }
    find_contacts(s);
    Contacts contacts = VIEW(Contacts, s->contacts);
    for (int pass = 0; pass < 6; pass++)
        for (usize i = 0; i < contacts.len; i++) {
            Contact *contact = &ITEM(contacts, i);
            resolve(contact, &ITEM(s->bodies, contact->first), &ITEM(s->bodies, contact->second));
        }
    for (usize i = 0; i < s->bodies.len; i++) advance(&ITEM(s->bodies, i));
}
static f32 between(Rng *rng, f32 low, f32 high) { return low + (high - low) * (rng_below(rng, 10000) / 10000.0f); }
static Vec2 random_vec(Rng *rng, f32 low, f32 high) {
    f32 x = between(rng, low, high);
    return (Vec2){x, between(rng, low, high)};
}
static u64 run(u32 size) {
    Bodies bodies = NEW(Bodies, 3000);
    Rng rng = {41};
    for (usize i = 0; i < bodies.len; i++) {
        Vec2 half = random_vec(&rng, 0.3f, 0.5f), position = random_vec(&rng, 0, SIDE), velocity = random_vec(&rng, -5, 5);
        ITEM(bodies, i) = (Body){position, velocity, 0.25f / (half.x * half.y), {CIRCLE, .radius = half.x}};
        if (rng_below(&rng, 4) == 0) ITEM(bodies, i).form = (Shape){BOX, .half = half};
    }
    Space space = {bodies, NEW(SpanU32, BUCKETS), NEW(Entries, 3000)};
    u64 hash = 0;
    for (u32 frame = 0; frame < size; frame++) {
        step(&space, (Vec2){0, -2});
        hash = mix(hash, space.contacts.len);
    }
    for (usize i = 0; i < bodies.len; i++) hash = mix(mix(hash, ITEM(bodies, i).position.x * 1000), ITEM(bodies, i).position.y * 1000);
    free(space.contacts.ptr);
    return hash;
}
