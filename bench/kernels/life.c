/* The C twin of life.0. */
#include "../checked.h"

static u64 next_random(u64 state) { return state * 6364136223846793005u + 1442695040888963407u; }

static u32 high_bits(u64 state) { return (u32)(state / 4294967296u); }

enum { SIDE = 96 };

typedef struct { bool cells[96][96]; } Board;

#define CELL(board, x, y) ELEM(AT((board)->cells, SIDE, y), x)

static u32 neighbours(const Board *board, i32 x, i32 y) {
    u32 count = 0;
    for (i32 dy = -1; dy < 2; dy++) {
        for (i32 dx = -1; dx < 2; dx++) {
            if ((dx != 0 || dy != 0) && CELL(board, (x + dx + SIDE) % SIDE, (y + dy + SIDE) % SIDE)) count++;
        }
    }
    return count;
}

static u64 advance(Board *next, const Board *board) {
    u64 living = 0;
    for (i32 y = 0; y < SIDE; y++) {
        for (i32 x = 0; x < SIDE; x++) {
            u32 count = neighbours(board, x, y);
            bool lives = count == 3 || (count == 2 && CELL(board, x, y));
            CELL(next, x, y) = lives;
            if (lives) living++;
        }
    }
    return living;
}

static u64 run(u32 generations) {
    Board front = {0};
    Board back = {0};
    u64 state = generations;
    u64 checksum = 0;
    for (u32 generation = 0; generation < generations; generation++) {
        for (i32 seed = 0; seed < 40; seed++) {
            state = next_random(state);
            CELL(&front, high_bits(state) / 96 % 96, high_bits(state) % 96) = true;
        }
        checksum = checksum * 31 + advance(&back, &front);
        checksum = checksum * 31 + advance(&front, &back);
    }
    return checksum;
}

int main(int argc, char **argv) {
    if (argc < 2) return 1;
    printf("%" PRIu64 "\n", run((u32)strtoul(argv[1], NULL, 10)));
    return 0;
}
