/* The C twin of searches.0. */
#include "../checked.h"

static u64 next_random(u64 state) { return state * 6364136223846793005u + 1442695040888963407u; }

static u32 high_bits(u64 state) { return (u32)(state / 4294967296u); }

typedef struct { bool has; usize value; } MaybeUsize;

static bool is_safe(SpanI32 columns, usize row, i32 column) {
    for (usize earlier = 0; earlier < row; earlier++) {
        i32 gap = (i32)(row - earlier);
        i32 other = ITEM(columns, earlier);
        if (other == column || other - gap == column || other + gap == column) return false;
    }
    return true;
}

static u64 place(SpanI32 columns, usize row) {
    if (row == columns.len) return 1;
    u64 found = 0;
    for (i32 column = 0; column < (i32)columns.len; column++) {
        if (is_safe(columns, row, column)) {
            ITEM(columns, row) = column;
            found += place(columns, row + 1);
        }
    }
    return found;
}

static MaybeUsize find(SpanU32 sorted, u32 wanted) {
    usize low = 0;
    usize high = sorted.len;
    while (low < high) {
        usize middle = low + (high - low) / 2;
        if (ITEM(sorted, middle) < wanted) low = middle + 1;
        else high = middle;
    }
    if (low < sorted.len && ITEM(sorted, low) == wanted) return (MaybeUsize){true, low};
    return (MaybeUsize){false, 0};
}

static u64 run(u32 side) {
    i32 columns[16] = {0};
    u64 checksum = place(SLICE(SpanI32, SPAN(SpanI32, columns), 0, side), 0);
    u32 table[20000] = {0};
    u64 state = checksum;
    for (usize i = 1; i < 20000; i++) {
        state = next_random(state);
        ELEM(table, i) = ELEM(table, i - 1) + 1 + high_bits(state) % 5;
    }
    for (u32 probe = 0; probe < side * 250000; probe++) {
        state = next_random(state);
        MaybeUsize found = find(SPAN(SpanU32, table), high_bits(state) % 60000);
        if (found.has) checksum += found.value;
    }
    return checksum;
}

int main(int argc, char **argv) {
    if (argc < 2) return 1;
    printf("%" PRIu64 "\n", run((u32)strtoul(argv[1], NULL, 10)));
    return 0;
}
