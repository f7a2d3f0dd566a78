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

#include <math.h>
typedef struct { f64 x, y, z; } Vec3;
static Vec3 vec(f64 x, f64 y, f64 z) { return (Vec3){x, y, z}; }
static Vec3 add(Vec3 a, Vec3 b) { return vec(a.x + b.x, a.y + b.y, a.z + b.z); }
static Vec3 sub(Vec3 a, Vec3 b) { return vec(a.x - b.x, a.y - b.y, a.z - b.z); }
static Vec3 scale(Vec3 a, f64 k) { return vec(a.x * k, a.y * k, a.z * k); }
static Vec3 times(Vec3 a, Vec3 b) { return vec(a.x * b.x, a.y * b.y, a.z * b.z); }
static f64 dot(Vec3 a, Vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
/* The runner links no libm. */
static f64 root(f64 x) { return __builtin_elementwise_sqrt(x); }
static f64 round_down(f64 x) { f64 t = (f64)(i64)x; return t > x ? t - 1.0 : t; }
static Vec3 unit(Vec3 a) { return scale(a, 1.0 / root(dot(a, a))); }
typedef struct { Vec3 origin, direction; } Ray;
typedef struct { enum { MATTE, MIRROR, CHECKER } tag; union { Vec3 colour; f64 size; }; } Material;
typedef struct { Vec3 centre; f64 radius; Material material; } Sphere;
typedef struct { f64 distance; Vec3 point, normal; Material material; } Hit;
typedef SPAN_OF(Sphere) Spheres;
typedef struct { Spheres spheres; Vec3 lights[3]; } Scene;
static bool intersect(const Sphere *s, Ray ray, f64 limit, Hit *out) {
    Vec3 offset = sub(ray.origin, s->centre);
    f64 b = dot(offset, ray.direction);
    f64 discriminant = b * b - (dot(offset, offset) - s->radius * s->radius);
    if (discriminant < 0.0) return false;
    f64 distance = -b - root(discriminant);
    if (distance < 0.0001 || distance > limit) return false;
    Vec3 point = add(ray.origin, scale(ray.direction, distance));
    *out = (Hit){distance, point, unit(sub(point, s->centre)), s->material};
    return true;
}
static bool nearest(const Scene *scene, Ray ray, Hit *best) {
    bool found = false;
    f64 limit = 1e30;
    for (usize i = 0; i < scene->spheres.len; i++) {
        Hit hit;
        if (intersect(&ITEM(scene->spheres, i), ray, limit, &hit)) { limit = hit.distance; *best = hit; found = true; }
    }
    return found;
}
static bool blocked(const Scene *scene, Ray ray) {
    for (usize i = 0; i < scene->spheres.len; i++) {
        Hit hit;
        if (intersect(&ITEM(scene->spheres, i), ray, 1e30, &hit)) return true;
    }
    return false;
}
static Vec3 shade(const Scene *scene, Hit hit, Vec3 colour) {
    Vec3 total = scale(colour, 0.1);
    for (int i = 0; i < 3; i++) {
        Vec3 toward = unit(sub(ELEM(scene->lights, i), hit.point));
        f64 strength = dot(toward, hit.normal);
        if (strength > 0.0 && !blocked(scene, (Ray){hit.point, toward})) total = add(total, scale(colour, strength * 0.4));
    }
    return total;
}
static Vec3 trace(const Scene *scene, Ray ray, u32 depth) {
    Hit hit;
    if (!nearest(scene, ray, &hit) || depth == 0) {
        f64 t = 0.5 * (ray.direction.y + 1.0);
        return add(scale(vec(1, 1, 1), 1.0 - t), scale(vec(0.5, 0.7, 1.0), t));
    }
    switch (hit.material.tag) {
    case MATTE: return shade(scene, hit, hit.material.colour);
    case MIRROR: {
        Vec3 bounced = sub(ray.direction, scale(hit.normal, 2.0 * dot(ray.direction, hit.normal)));
        return times(hit.material.colour, trace(scene, (Ray){hit.point, bounced}, depth - 1));
    }
    default: {
        i64 cell = (i64)(round_down(hit.point.x * hit.material.size) + round_down(hit.point.z * hit.material.size));
        if ((cell & 1) == 0) return shade(scene, hit, vec(0.9, 0.9, 0.9));
        return shade(scene, hit, vec(0.2, 0.3, 0.1));
    }
    }
}
static u64 channel(f64 v) { return (u64)(root(v < 0 ? 0 : v > 1 ? 1 : v) * 255.0); }
static f64 fraction(Rng *rng) { return rng_below(rng, 1000) / 1000.0; }
static u64 run(u32 size) {
    Rng rng = {7};
    Spheres spheres = NEW(Spheres, 24 + size % 2);
    ITEM(spheres, 0) = (Sphere){vec(0, -1001, 0), 1000, {CHECKER, .size = 1.0}};
    for (usize i = 1; i < spheres.len; i++) {
        Vec3 centre, colour;
        centre.x = fraction(&rng) * 10 - 5; centre.y = fraction(&rng) * 3 - 0.5; centre.z = fraction(&rng) * 6 + 4;
        colour.x = fraction(&rng); colour.y = fraction(&rng); colour.z = fraction(&rng);
        ITEM(spheres, i) = (Sphere){centre, 0.7, {i % 2 == 0 ? MIRROR : MATTE, .colour = colour}};
    }
    Scene scene = {spheres, {vec(9, 9, 0), vec(-9, 7, 2), vec(0, 12, 9)}};
    u64 hash = 0;
    for (u32 y = 0; y < size; y++)
        for (u32 x = 0; x < size; x++) {
            Vec3 sum = vec(0, 0, 0);
            for (int sample = 0; sample < 8; sample++) {
                f64 u = (x + fraction(&rng)) / size - 0.5;
                f64 v = 0.5 - (y + fraction(&rng)) / size;
                sum = add(sum, trace(&scene, (Ray){vec(0, 0.5, -1), unit(vec(u, v, 1))}, 5));
            }
            sum = scale(sum, 0.125);
            hash = mix(hash, channel(sum.x) << 16 | channel(sum.y) << 8 | channel(sum.z));
        }
    return hash;
}

int main(int argc, char **argv) {
    if (argc < 2) return 1;
    printf("%" PRIu64 "\n", run((u32)strtoul(argv[1], NULL, 10)));
    return 0;
}
