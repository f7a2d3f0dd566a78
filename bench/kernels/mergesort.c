/* The C twin of mergesort.0. */
#include "../checked.h"

static u64 next_random(u64 state) { return state * 6364136223846793005u + 1442695040888963407u; }

static u32 high_bits(u64 state) { return (u32)(state / 4294967296u); }

static void merge(SpanU32 out, SpanU32 left, SpanU32 right) {
    usize i = 0, j = 0, k = 0;
    while (i < left.len && j < right.len) {
        if (ITEM(left, i) <= ITEM(right, j)) {
            ITEM(out, k) = ITEM(left, i);
            i++;
        } else {
            ITEM(out, k) = ITEM(right, j);
            j++;
        }
        k++;
    }
    for (; i < left.len; i++, k++) ITEM(out, k) = ITEM(left, i);
    for (; j < right.len; j++, k++) ITEM(out, k) = ITEM(right, j);
}

static usize min(usize a, usize b) { return a < b ? a : b; }

static void merge_runs(SpanU32 out, SpanU32 items, usize length) {
    for (usize start = 0; start < items.len;) {
        usize middle = min(start + length, items.len);
        usize end = min(middle + length, items.len);
        merge(SLICE(SpanU32, out, start, end), SLICE(SpanU32, items, start, middle), SLICE(SpanU32, items, middle, end));
        start = end;
    }
}

static u32 root(SpanU32 parents, u32 node) {
    while (ITEM(parents, node) != node) {
        u32 parent = ITEM(parents, node);
        ITEM(parents, node) = ITEM(parents, parent);
        node = ITEM(parents, node);
    }
    return node;
}

static u64 count_groups(SpanU32 parents, SpanU32 keys) {
    u32 count = parents.len;
    for (u32 node = 0; node < count; node++) ITEM(parents, node) = node;
    u64 groups = count;
    for (usize i = 0; i < keys.len; i++) {
        u32 first = root(parents, ITEM(keys, i) % count);
        u32 second = root(parents, ITEM(keys, i) / 65536 % count);
        if (first != second) {
            ITEM(parents, first) = second;
            groups--;
        }
    }
    return groups;
}

static u64 run(u32 rounds) {
    u32 items[16000] = {0};
    u32 spare[16000] = {0};
    u64 state = rounds;
    u64 checksum = 0;
    for (u32 round = 0; round < rounds; round++) {
        for (usize i = 0; i < 16000; i++) {
            state = next_random(state);
            ELEM(items, i) = high_bits(state);
        }
        for (usize length = 1; length < 16000; length *= 4) {
            merge_runs(SPAN(SpanU32, spare), SPAN(SpanU32, items), length);
            merge_runs(SPAN(SpanU32, items), SPAN(SpanU32, spare), length * 2);
        }
        SpanU32 parents = SLICE(SpanU32, SPAN(SpanU32, spare), 0, 15000 + round);
        checksum = checksum * 31 + ELEM(items, round) + count_groups(parents, SPAN(SpanU32, items));
    }
    return checksum;
}

int main(int argc, char **argv) {
    if (argc < 2) return 1;
    printf("%" PRIu64 "\n", run((u32)strtoul(argv[1], NULL, 10)));
    return 0;
}
