/* The C twin of heat.0. */
#include "../checked.h"

static u64 next_random(u64 state) { return state * 6364136223846793005u + 1442695040888963407u; }

static u32 high_bits(u64 state) { return (u32)(state / 4294967296u); }

static void step(SpanF64 next, SpanF64 plate, usize width, usize height) {
    for (usize y = 1; y < height - 1; y++) {
        for (usize x = 1; x < width - 1; x++) {
            usize at = y * width + x;
            f64 around = ITEM(plate, at - 1) + ITEM(plate, at + 1) + ITEM(plate, at - width) + ITEM(plate, at + width);
            ITEM(next, at) = ITEM(plate, at) + 0.2 * (around - 4.0 * ITEM(plate, at));
        }
    }
}

static u64 run(u32 steps) {
    f64 front[7200] = {0};
    f64 back[7200] = {0};
    usize width = 80 + steps % 10;
    usize height = 7200 / width;
    u64 state = steps;
    for (usize i = 0; i < 7200; i++) {
        state = next_random(state);
        ELEM(back, i) = ELEM(front, i) = high_bits(state) % 1000;
    }
    for (u32 round = 0; round < steps; round++) {
        step(SPAN(SpanF64, back), SPAN(SpanF64, front), width, height);
        step(SPAN(SpanF64, front), SPAN(SpanF64, back), width, height);
    }
    f64 total = 0;
    for (usize i = 0; i < 7200; i++) total += ELEM(front, i);
    return (u64)(total * 1000.0);
}

int main(int argc, char **argv) {
    if (argc < 2) return 1;
    printf("%" PRIu64 "\n", run((u32)strtoul(argv[1], NULL, 10)));
    return 0;
}
