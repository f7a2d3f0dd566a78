#include "common.h"

enum { WINDOW = 32768, LONGEST = 258, END = 256, SYMBOLS = 266, DISTANCES = 15 };
static const SpanU8 LETTERS = STR("eeeeetttaaaooiinnsshrrdlcumwfgyp");
typedef struct { u16 length, distance; } Match;
typedef struct { bool is_copy; union { u8 byte; Match match; }; } Token;
typedef struct { SpanI32 heads, earlier; } Matcher;
typedef struct { SpanU8 bytes; usize at; u64 pending; u32 count; } BitWriter;
typedef struct { SpanU8 bytes; usize at; u32 pending, count; } BitReader;
/* One type serves both alphabets. */
typedef struct { u8 lengths[SYMBOLS]; u32 words[SYMBOLS]; u16 sorted[SYMBOLS]; u32 counts[32]; } Code;

static i32 insert(Matcher *m, SpanU8 input, usize at) {
    if (at + 3 > input.len) return -1;
    u32 slot = (ITEM(input, at) << 16 | ITEM(input, at + 1) << 8 | ITEM(input, at + 2)) * 2654435761u >> 17;
    i32 last = ITEM(m->heads, slot);
    ITEM(m->earlier, at % WINDOW) = last;
    ITEM(m->heads, slot) = at;
    return last;
}
static bool longest(Matcher *m, SpanU8 input, usize at, Match *out) {
    usize limit = input.len - at < LONGEST ? input.len - at : LONGEST;
    i32 candidate = insert(m, input, at);
    Match best = {0};
    for (int tries = 0; tries < 16 && candidate >= 0 && at - candidate < WINDOW; tries++) {
        usize from = candidate, length = 0;
        while (length < limit && ITEM(input, from + length) == ITEM(input, at + length)) length++;
        if (length > best.length) best = (Match){length, at - from};
        candidate = ITEM(m->earlier, from % WINDOW);
    }
    *out = best;
    return best.length >= 3;
}
static void put(BitWriter *w, u32 value, u32 width) {
    w->pending |= (u64)value << w->count;
    w->count += width;
    while (w->count >= 8) {
        ITEM(w->bytes, w->at) = w->pending;
        w->at++;
        w->pending >>= 8;
        w->count -= 8;
    }
}
static bool take(BitReader *r, u32 width, u32 *value) {
    while (r->count < width) {
        CHECK(r->at != r->bytes.len);
        r->pending |= (u32)ITEM(r->bytes, r->at) << r->count;
        r->at++;
        r->count += 8;
    }
    *value = r->pending & ((1u << width) - 1);
    r->pending >>= width;
    r->count -= width;
    return true;
}
static usize lightest(SpanU32 weights) {
    usize best = 0;
    for (usize i = 1; i < weights.len; i++) if (ITEM(weights, i) < ITEM(weights, best)) best = i;
    return best;
}
static u32 reversed(u32 word, u8 length) {
    u32 result = 0;
    for (u8 bit = 0; bit < length; bit++) result = result << 1 | (word >> bit & 1);
    return result;
}
static void assign(Code *code, usize n) {
    u32 word = 0;
    usize rank = 0;
    for (u8 length = 1; length < 32; length++, word <<= 1)
        for (usize symbol = 0; symbol < n; symbol++)
            if (ELEM(code->lengths, symbol) == length) {
                ELEM(code->words, symbol) = reversed(word++, length);
                ELEM(code->sorted, rank++) = symbol;
                ELEM(code->counts, length)++;
            }
}
static void fit(Code *code, SpanU32 frequencies) {
    usize n = frequencies.len, tree[SYMBOLS];
    u32 weights[SYMBOLS];
    for (usize symbol = 0; symbol < n; symbol++) {
        ELEM(weights, symbol) = ITEM(frequencies, symbol) + 1;
        ELEM(tree, symbol) = symbol;
    }
    for (usize join = 1; join < n; join++) {
        usize first = lightest((SpanU32){weights, n});
        u32 weight = ELEM(weights, first);
        ELEM(weights, first) = UINT32_MAX;
        usize second = lightest((SpanU32){weights, n});
        ELEM(weights, second) += weight;
        for (usize symbol = 0; symbol < n; symbol++)
            if (ELEM(tree, symbol) == first || ELEM(tree, symbol) == second) {
                ELEM(tree, symbol) = second;
                ELEM(code->lengths, symbol)++;
            }
    }
    assign(code, n);
}
static void save(const Code *code, usize n, BitWriter *out) {
    for (usize symbol = 0; symbol < n; symbol++) put(out, ELEM(code->lengths, symbol), 5);
}
static bool load(Code *code, usize n, BitReader *bits) {
    for (usize symbol = 0; symbol < n; symbol++) {
        u32 length;
        CHECK(take(bits, 5, &length));
        ELEM(code->lengths, symbol) = length;
    }
    assign(code, n);
    return true;
}
static void write_symbol(const Code *code, BitWriter *out, usize symbol) { put(out, ELEM(code->words, symbol), ELEM(code->lengths, symbol)); }
static bool read_symbol(const Code *code, BitReader *bits, usize *symbol) {
    u32 word = 0, rank = 0, bit;
    for (int length = 1; length < 32; length++) {
        CHECK(take(bits, 1, &bit));
        word = word << 1 | bit;
        if (word < ELEM(code->counts, length)) {
            *symbol = ELEM(code->sorted, rank + word);
            return true;
        }
        word -= ELEM(code->counts, length);
        rank += ELEM(code->counts, length);
    }
    return false;
}
static usize magnitude(u16 value) {
    usize place = 0;
    while (value >> place > 1) place++;
    return place;
}
static void write_number(const Code *code, BitWriter *out, usize base, u16 value) {
    usize place = magnitude(value);
    write_symbol(code, out, base + place);
    put(out, value - (1u << place), place);
}
static bool read_number(BitReader *bits, usize place, usize *out) {
    u32 low;
    CHECK(take(bits, place, &low));
    *out = ((usize)1 << place) + low;
    return true;
}
static usize compress(SpanU8 input, Matcher *matcher, SpanU8 output) {
    memset(matcher->heads.ptr, -1, matcher->heads.len * sizeof(i32));
    LIST_OF(Token) tokens = {0};
    u32 symbol_counts[SYMBOLS] = {0}, distance_counts[DISTANCES] = {0};
    for (usize at = 0; at < input.len;) {
        Match found;
        if (longest(matcher, input, at, &found)) {
            PUSH(tokens, (Token){true, .match = found});
            ELEM(symbol_counts, END + 1 + magnitude(found.length))++;
            ELEM(distance_counts, magnitude(found.distance))++;
            for (usize skipped = 1; skipped < found.length; skipped++) insert(matcher, input, at + skipped);
            at += found.length;
        } else {
            PUSH(tokens, (Token){false, .byte = ITEM(input, at)});
            ELEM(symbol_counts, ITEM(input, at))++;
            at++;
        }
    }
    Code symbols = {0}, distances = {0};
    BitWriter out = {output};
    fit(&symbols, SPAN(SpanU32, symbol_counts));
    fit(&distances, SPAN(SpanU32, distance_counts));
    save(&symbols, SYMBOLS, &out);
    save(&distances, DISTANCES, &out);
    for (usize i = 0; i < tokens.len; i++) {
        Token token = ITEM(tokens, i);
        if (token.is_copy) {
            write_number(&symbols, &out, END + 1, token.match.length);
            write_number(&distances, &out, 0, token.match.distance);
        } else write_symbol(&symbols, &out, token.byte);
    }
    write_symbol(&symbols, &out, END);
    put(&out, 0, 7);
    free(tokens.ptr);
    return out.at;
}
static bool expand(SpanU8 input, SpanU8 output, usize *written) {
    BitReader bits = {input};
    Code symbols = {0}, distances = {0};
    CHECK(load(&symbols, SYMBOLS, &bits) && load(&distances, DISTANCES, &bits));
    usize at = 0, symbol, length, distance;
    for (;;) {
        CHECK(read_symbol(&symbols, &bits, &symbol));
        if (symbol < END) ITEM(output, at++) = symbol;
        else if (symbol == END) break;
        else {
            CHECK(read_number(&bits, symbol - END - 1, &length));
            CHECK(read_symbol(&distances, &bits, &symbol) && read_number(&bits, symbol, &distance) && distance <= at);
            for (usize i = at; i < at + length; i++) ITEM(output, i) = ITEM(output, i - distance);
            at += length;
        }
    }
    *written = at;
    return true;
}
static void generate(SpanU8 text, Rng *rng) {
    usize at = 0;
    while (at + 12 < text.len) {
        Rng word = {rng_below(rng, 1 + rng_below(rng, 1 + rng_below(rng, 4000)))};
        for (u32 n = 2 + rng_below(&word, 9); n > 0; n--) ITEM(text, at++) = ITEM(LETTERS, rng_below(&word, 32));
        ITEM(text, at++) = ' ';
    }
    SpanU8 rest = SLICE(SpanU8, text, at, text.len);
    memset(rest.ptr, '\n', rest.len);
}
static u64 run(u32 size) {
    SpanU8 text = NEW(SpanU8, 300000), stream = NEW(SpanU8, 400000), restored = NEW(SpanU8, 300000);
    Matcher matcher = {NEW(SpanI32, 32768), NEW(SpanI32, WINDOW)};
    Rng rng = {29};
    u64 hash = 0;
    for (u32 round = 0; round < size; round++) {
        generate(text, &rng);
        usize written = compress(text, &matcher, stream), length;
        if (!expand(SLICE(SpanU8, stream, 0, written), restored, &length) || !equal(SLICE(SpanU8, restored, 0, length), text)) exit(1);
        for (usize i = 0; i < written; i++) hash = mix(hash, ITEM(stream, i));
    }
    return hash;
}
