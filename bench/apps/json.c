#include "common.h"

#define NONE 0xffffffffu
static const SpanU8 KEYS[8] = {STR("id"), STR("name"), STR("tags"), STR("price"), STR("created_at"), STR("owner"), STR("items"), STR("description")};
static const SpanU8 WORDS[8] = {STR("alpha "), STR("north"), STR(" of the river"), STR("\\n"), STR("Lorem ipsum "), STR("\\\"x\\\""), STR("caf\\u00e9"), STR("2024-05-17")};
static const SpanU8 LITERALS[3] = {STR("true"), STR("false"), STR("null")};
typedef struct { u32 start, end; } Range;
typedef struct { enum { NOTHING, BOOLEAN, NUMBER, TEXT, ARRAY, OBJECT } tag; union { bool truth; f64 amount; Range range; u32 first; }; } Value;
typedef struct { Range key; Value value; u32 next; } Node;
typedef struct { LIST_OF(Node) nodes; Text strings; } Document;
typedef struct { SpanU8 input; usize at; u32 depth; } Parser;

static SpanU8 doc_text(const Document *doc, Range r) { return SLICE(SpanU8, doc->strings, r.start, r.end); }
static bool is_space(u8 c) { return c == ' ' || c == '\t' || c == '\n' || c == '\r'; }
static bool is_digit(u8 c) { return c >= '0' && c <= '9'; }
static int hex_value(u8 c) { return is_digit(c) ? c - '0' : (c | 32) >= 'a' && (c | 32) <= 'f' ? (c | 32) - 'a' + 10 : -1; }
static u8 peek(const Parser *p) { return p->at < p->input.len ? ITEM(p->input, p->at) : 0; }
static bool take(Parser *p, u8 *out) {
    CHECK(p->at < p->input.len);
    *out = ITEM(p->input, p->at++);
    return true;
}
static bool accept(Parser *p, u8 wanted) {
    if (peek(p) != wanted) return false;
    p->at++;
    return true;
}
static void skip_space(Parser *p) { while (is_space(peek(p))) p->at++; }
static bool require(Parser *p, SpanU8 word) {
    skip_space(p);
    SpanU8 rest = SLICE(SpanU8, p->input, p->at, p->input.len);
    CHECK(rest.len >= word.len && !memcmp(rest.ptr, word.ptr, word.len));
    p->at += word.len;
    return true;
}
static bool digits(Parser *p, u64 *total) {
    usize start = p->at;
    for (; is_digit(peek(p)); p->at++) *total = *total * 10 + (peek(p) - '0');
    return p->at != start;
}
static bool number(Parser *p, f64 *out) {
    bool negative = accept(p, '-');
    u64 mantissa = 0, written = 0;
    i32 exponent = 0;
    CHECK(digits(p, &mantissa));
    if (accept(p, '.')) {
        usize start = p->at;
        CHECK(digits(p, &mantissa));
        exponent = -(i32)(p->at - start);
    }
    if (accept(p, 'e') || accept(p, 'E')) {
        bool down = accept(p, '-');
        if (!down) accept(p, '+');
        CHECK(digits(p, &written));
        exponent += down ? -(i32)written : (i32)written;
    }
    f64 power = 1;
    for (int i = 0; i < abs(exponent); i++) power *= 10;
    if (negative) power = -power;
    *out = exponent < 0 ? mantissa / power : mantissa * power;
    return true;
}
static bool escape(Parser *p, Text *out) {
    u8 letter;
    CHECK(take(p, &letter));
    if (letter == 'u') {
        u32 point = 0;
        for (int i = 0; i < 4; i++) {
            CHECK(take(p, &letter) && hex_value(letter) >= 0);
            point = point << 4 | hex_value(letter);
        }
        CHECK(point < 0xd800 || point > 0xdfff);
        if (point < 0x80) text_push(out, point);
        else if (point < 0x800) text_append(out, (SpanU8){(u8[]){0xc0 | point >> 6, 0x80 | (point & 63)}, 2});
        else text_append(out, (SpanU8){(u8[]){0xe0 | point >> 12, 0x80 | (point >> 6 & 63), 0x80 | (point & 63)}, 3});
        return true;
    }
    const char *letters = "\"\\/bfnrt", *found = memchr(letters, letter, 8);
    CHECK(found);
    text_push(out, "\"\\/\b\f\n\r\t"[found - letters]);
    return true;
}
static bool string(Parser *p, Text *out, Range *range) {
    CHECK(require(p, STR("\"")));
    usize start = out->len;
    while (!accept(p, '"')) {
        u8 letter;
        CHECK(take(p, &letter));
        if (letter == '\\') CHECK(escape(p, out));
        else if (letter < 32) return false;
        else text_push(out, letter);
    }
    *range = (Range){start, out->len};
    return true;
}
static bool value(Parser *p, Document *doc, Value *out);
static bool members(Parser *p, Document *doc, u8 close, u32 *first) {
    bool ok = false;
    u32 last = *first = NONE;
    if (++p->depth > 64) goto leave;
    skip_space(p);
    while (!accept(p, close)) {
        Node node = {.next = NONE};
        if (last != NONE && !require(p, STR(","))) goto leave;
        if (close == '}' && !(string(p, &doc->strings, &node.key) && require(p, STR(":")))) goto leave;
        if (!value(p, doc, &node.value)) goto leave;
        u32 index = doc->nodes.len;
        PUSH(doc->nodes, node);
        if (last == NONE) *first = index;
        else ITEM(doc->nodes, last).next = index;
        last = index;
        skip_space(p);
    }
    ok = true;
leave:
    p->depth--;
    return ok;
}
static bool value(Parser *p, Document *doc, Value *out) {
    skip_space(p);
    switch (peek(p)) {
    case '{': p->at++; out->tag = OBJECT; return members(p, doc, '}', &out->first);
    case '[': p->at++; out->tag = ARRAY; return members(p, doc, ']', &out->first);
    case '"': out->tag = TEXT; return string(p, &doc->strings, &out->range);
    case 't': *out = (Value){BOOLEAN, .truth = true}; return require(p, STR("true"));
    case 'f': *out = (Value){BOOLEAN, .truth = false}; return require(p, STR("false"));
    case 'n': out->tag = NOTHING; return require(p, STR("null"));
    default: out->tag = NUMBER; return number(p, &out->amount);
    }
}
static u64 walk(const Document *doc, Value v);
static u64 walk_members(const Document *doc, u32 first, u64 hash) {
    for (u32 at = first; at != NONE;) {
        Node node = ITEM(doc->nodes, at);
        hash = mix(mix(hash, hash_text(doc_text(doc, node.key))), walk(doc, node.value));
        at = node.next;
    }
    return hash;
}
static u64 walk(const Document *doc, Value v) {
    switch (v.tag) {
    case NOTHING: return 1;
    case BOOLEAN: return v.truth ? 2 : 3;
    case NUMBER: return (i64)(v.amount * 1000);
    case TEXT: return hash_text(doc_text(doc, v.range));
    case ARRAY: return walk_members(doc, v.first, 4);
    default: return walk_members(doc, v.first, 5);
    }
}
static void generate(Text *out, Rng *rng, u32 depth);
static void generate_members(Text *out, Rng *rng, u32 depth, u32 count, SpanU8 brackets) {
    text_push(out, ITEM(brackets, 0));
    for (u32 i = 0; i < count; i++) {
        if (i > 0) text_append(out, STR(",\n  "));
        if (equal(brackets, STR("{}"))) {
            text_append(out, STR("\""));
            text_append(out, ELEM(KEYS, i % 8));
            text_append(out, STR("\": "));
        }
        generate(out, rng, depth + 1);
    }
    text_push(out, ITEM(brackets, 1));
}
static void generate(Text *out, Rng *rng, u32 depth) {
    u32 kind = rng_below(rng, 10);
    if (kind <= 2 && depth < 6) generate_members(out, rng, depth, rng_below(rng, 9), kind == 2 ? STR("[]") : STR("{}"));
    else if (kind == 3) text_append(out, ELEM(LITERALS, rng_below(rng, 3)));
    else if (kind == 4 || kind == 5) text_number(out, rng_below(rng, 1000000));
    else if (kind == 6) {
        text_append(out, STR("-"));
        text_number(out, rng_below(rng, 1000));
        text_append(out, STR("."));
        text_number(out, rng_below(rng, 10000));
        if (rng_below(rng, 4) == 0) text_append(out, STR("e+3"));
    } else {
        text_append(out, STR("\""));
        for (u32 n = rng_below(rng, 6); n > 0; n--) text_append(out, ELEM(WORDS, rng_below(rng, 8)));
        text_append(out, STR("\""));
    }
}
static bool parse_and_walk(SpanU8 input, u64 *hash) {
    Document doc = {0};
    Parser parser = {input};
    Value root;
    bool ok = value(&parser, &doc, &root);
    if (ok) *hash = walk(&doc, root);
    free(doc.nodes.ptr);
    free(doc.strings.ptr);
    return ok;
}
static u64 run(u32 size) {
    Rng rng = {17};
    u64 hash = 0, result;
    for (u32 document = 0; document < size; document++) {
        Text source = {0};
        generate_members(&source, &rng, 0, 400, STR("[]"));
        for (int round = 0; round < 4; round++) {
            if (!parse_and_walk(VIEW(SpanU8, source), &result)) exit(1);
            hash = mix(hash, result);
        }
        hash = mix(hash, parse_and_walk(SLICE(SpanU8, source, 0, source.len / 3), &result) ? result : 7);
        free(source.ptr);
    }
    return hash;
}
