/* The C twin of particles.0. */
#include "../checked.h"

static u64 next_random(u64 state) { return state * 6364136223846793005u + 1442695040888963407u; }

static u32 high_bits(u64 state) { return (u32)(state / 4294967296u); }

typedef enum __attribute__((packed)) { DUST, SPARK, STONE } Kind;
typedef struct { f64 x, y; } Pair;
typedef struct { Pair position, velocity; Kind kind; u32 bounces; } Particle;

static Pair add(Pair a, Pair b) { return (Pair){a.x + b.x, a.y + b.y}; }

static Pair scale(Pair a, f64 factor) { return (Pair){a.x * factor, a.y * factor}; }

static Pair force(const Particle *particle) {
    switch (particle->kind) {
    case DUST: return scale(particle->velocity, -0.001);
    case SPARK: return (Pair){0.0, 0.5};
    default: return (Pair){0.0, -9.8};
    }
}

static void advance(Particle *particle) {
    particle->velocity = add(particle->velocity, scale(force(particle), 0.01));
    particle->position = add(particle->position, scale(particle->velocity, 0.01));
    if (particle->position.x < 0.0 || particle->position.x > 100.0) {
        particle->velocity.x = -particle->velocity.x;
        particle->bounces++;
    }
    if (particle->position.y < 0.0 || particle->position.y > 100.0) {
        particle->velocity.y = -particle->velocity.y;
        particle->bounces++;
    }
}

static u64 run(u32 steps) {
    Particle particles[1500] = {0};
    u64 state = steps;
    for (usize i = 0; i < 1500; i++) {
        state = next_random(state);
        u32 draw = high_bits(state);
        ELEM(particles, i).position = (Pair){1 + draw % 98, 1 + draw / 98 % 98};
        ELEM(particles, i).velocity = (Pair){draw % 13 - 6.5, draw % 17 - 8.5};
        if (i % 3 == 1) ELEM(particles, i).kind = SPARK;
        else if (i % 3 == 2) ELEM(particles, i).kind = STONE;
    }
    for (u32 step = 0; step < steps; step++) {
        for (usize i = 0; i < 1500; i++) advance(&ELEM(particles, i));
    }
    u64 checksum = 0;
    for (usize i = 0; i < 1500; i++) checksum = checksum * 31 + ELEM(particles, i).bounces;
    return checksum;
}

int main(int argc, char **argv) {
    if (argc < 2) return 1;
    printf("%" PRIu64 "\n", run((u32)strtoul(argv[1], NULL, 10)));
    return 0;
}
