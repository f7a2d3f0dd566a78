/* The C twin of strings.0. */
#include "../checked.h"

static u64 next_random(u64 state) { return state * 6364136223846793005u + 1442695040888963407u; }

static u32 high_bits(u64 state) { return (u32)(state / 4294967296u); }

static void to_upper(SpanU8 out, SpanU8 text) {
    for (usize i = 0; i < text.len; i++) {
        u8 byte = ITEM(text, i);
        if (byte >= 'a' && byte <= 'z') byte -= 32;
        ITEM(out, i) = byte;
    }
}

static usize count_byte(SpanU8 text, u8 wanted) {
    usize count = 0;
    for (usize i = 0; i < text.len; i++) {
        if (ITEM(text, i) == wanted) count++;
    }
    return count;
}

static void reverse(SpanU8 text) {
    for (usize i = 0; i < text.len / 2; i++) {
        u8 held = ITEM(text, i);
        ITEM(text, i) = ITEM(text, text.len - 1 - i);
        ITEM(text, text.len - 1 - i) = held;
    }
}

static usize count_matches(SpanU8 text, SpanU8 word) {
    usize count = 0;
    for (usize at = 0; at + word.len <= text.len; at++) {
        usize matched = 0;
        while (matched < word.len && ITEM(text, at + matched) == ITEM(word, matched)) matched++;
        if (matched == word.len) count++;
    }
    return count;
}

static u64 run(u32 rounds) {
    u8 text[60000] = {0};
    u8 upper[60000] = {0};
    u64 state = rounds;
    for (usize i = 0; i < 60000; i++) {
        state = next_random(state);
        ELEM(text, i) = 32 + high_bits(state) % 95;
    }
    u64 checksum = 0;
    for (usize round = 0; round < rounds; round++) {
        usize length = 50000 + round % 9973;
        to_upper(SPAN(SpanU8, upper), SLICE(SpanU8, SPAN(SpanU8, text), 0, length));
        SpanU8 used = SLICE(SpanU8, SPAN(SpanU8, upper), 0, length);
        reverse(used);
        checksum = checksum * 31 + count_byte(used, 65 + round % 26);
        checksum = checksum * 31 + count_matches(used, SLICE(SpanU8, SPAN(SpanU8, upper), round, round + 2 + round % 3));
    }
    return checksum;
}

int main(int argc, char **argv) {
    if (argc < 2) return 1;
    printf("%" PRIu64 "\n", run((u32)strtoul(argv[1], NULL, 10)));
    return 0;
}
