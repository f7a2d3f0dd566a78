/* The C twin of tables.0. */
#include "../checked.h"

static u64 next_random(u64 state) { return state * 6364136223846793005u + 1442695040888963407u; }

static u32 high_bits(u64 state) { return (u32)(state / 4294967296u); }

static void pack(SpanU32 best, usize weight, u32 worth) {
    for (usize room = best.len - 1; room >= weight; room--) {
        u32 taken = ITEM(best, room - weight) + worth;
        if (taken > ITEM(best, room)) ITEM(best, room) = taken;
    }
}

static void shorten(SpanI32 distances, usize count) {
    for (usize via = 0; via < count; via++) {
        for (usize from = 0; from < count; from++) {
            for (usize to = 0; to < count; to++) {
                i32 detour = ITEM(distances, from * count + via) + ITEM(distances, via * count + to);
                if (detour < ITEM(distances, from * count + to)) ITEM(distances, from * count + to) = detour;
            }
        }
    }
}

static u64 run(u32 rounds) {
    u64 state = rounds;
    u64 checksum = 0;
    for (u32 round = 0; round < rounds; round++) {
        u32 best[10001] = {0};
        for (i32 item = 0; item < 300; item++) {
            state = next_random(state);
            pack(SPAN(SpanU32, best), 1 + high_bits(state) % 200, high_bits(state) / 200 % 1000);
        }
        i32 distances[16900] = {0};
        usize count = 110 + round % 21;
        for (usize i = 0; i < count * count; i++) {
            state = next_random(state);
            ELEM(distances, i) = 1 + high_bits(state) % 1000;
        }
        shorten(SPAN(SpanI32, distances), count);
        checksum = checksum * 31 + best[10000] + (u64)ELEM(distances, count + 5);
    }
    return checksum;
}

int main(int argc, char **argv) {
    if (argc < 2) return 1;
    printf("%" PRIu64 "\n", run((u32)strtoul(argv[1], NULL, 10)));
    return 0;
}
