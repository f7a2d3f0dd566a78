/* The C twin of image.0. */
#include "../checked.h"

static u64 next_random(u64 state) { return state * 6364136223846793005u + 1442695040888963407u; }

static u32 high_bits(u64 state) { return (u32)(state / 4294967296u); }

enum { WIDTH = 256, HEIGHT = 192 };

static void blur(SpanU8 out, SpanU8 image) {
    for (u32 y = 1; y < HEIGHT - 1; y++) {
        for (u32 x = 1; x < WIDTH - 1; x++) {
            u32 sum = 0;
            for (u32 dy = 0; dy < 3; dy++) {
                for (u32 dx = 0; dx < 3; dx++) sum += ITEM(image, (y + dy - 1) * WIDTH + x + dx - 1);
            }
            ITEM(out, y * WIDTH + x) = sum / 9;
        }
    }
}

static void equalise(SpanU8 image) {
    u32 counts[256] = {0};
    for (u32 i = 0; i < WIDTH * HEIGHT; i++) counts[ITEM(image, i)]++;
    u8 levels[256] = {0};
    u32 below = 0;
    for (u32 level = 0; level < 256; level++) {
        below += ELEM(counts, level);
        ELEM(levels, level) = below * 255 / (WIDTH * HEIGHT);
    }
    for (u32 i = 0; i < WIDTH * HEIGHT; i++) ITEM(image, i) = levels[ITEM(image, i)];
}

static u32 difference(SpanU8 first, SpanU8 second) {
    u32 total = 0;
    for (u32 i = 0; i < WIDTH * HEIGHT; i++) {
        i32 gap = (i32)ITEM(first, i) - (i32)ITEM(second, i);
        if (gap < 0) gap = -gap;
        total += gap;
    }
    return total;
}

static u64 run(u32 frames) {
    u8 image[49152] = {0};
    u8 blurred[49152] = {0};
    u64 state = frames;
    u64 checksum = 0;
    for (u32 frame = 0; frame < frames; frame++) {
        for (i32 speck = 0; speck < 2000; speck++) {
            state = next_random(state);
            ELEM(image, high_bits(state) % 49152) = high_bits(state) / 49152;
        }
        blur(SPAN(SpanU8, blurred), SPAN(SpanU8, image));
        equalise(SPAN(SpanU8, blurred));
        checksum = checksum * 31 + difference(SPAN(SpanU8, image), SPAN(SpanU8, blurred));
    }
    return checksum;
}

int main(int argc, char **argv) {
    if (argc < 2) return 1;
    printf("%" PRIu64 "\n", run((u32)strtoul(argv[1], NULL, 10)));
    return 0;
}
