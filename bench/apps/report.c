#define _GNU_SOURCE
#include "../checked.h"
#include <string.h>

typedef float f32;
typedef struct { u64 state; } Rng;
static inline u32 rng_next(Rng *r) {
    r->state = r->state * 6364136223846793005u + 1442695040888963407u;
    return (u32)(r->state >> 33);
}
static inline u32 rng_below(Rng *r, u32 bound) { return rng_next(r) % bound; }
static inline u64 mix(u64 hash, u64 value) { return (hash ^ value) * 1099511628211u + 1; }
#define NEW(Type, count) ((Type){calloc((count), sizeof(*((Type *)0)->ptr)), (count)})
#define STR(text) ((SpanU8){(u8 *)(text), sizeof(text) - 1})

/* Numbers are formatted and parsed by hand, as a C programmer who cares would: no snprintf or strtol. */
typedef enum { SALE, REFUND, SAMPLE } Kind;
typedef struct { SpanU8 name; Kind kind; u32 quantity; i64 cents; } Row;
typedef struct { SpanU8 name; u32 rows; i64 cents; } Total;
typedef SPAN_OF(Total) Totals;
typedef struct { SpanU8 bytes; usize at; } Cursor;
static const SpanU8 SYLLABLES[8] = {STR("ka"), STR("lomi"), STR("ter"), STR("anso"), STR("bur"), STR("el"), STR("vinta"), STR("os")};
static const SpanU8 KINDS[3] = {STR("sale"), STR("refund"), STR("sample")};
static void emit(Cursor *out, SpanU8 t) { if (t.len > out->bytes.len - out->at) exit(1); memcpy(out->bytes.ptr + out->at, t.ptr, t.len); out->at += t.len; }
static void emit_number(Cursor *out, i64 value) {
    u8 digits[21];
    usize at = 21;
    u64 rest = value < 0 ? -(u64)value : value;
    do { at--; ELEM(digits, at) = '0' + rest % 10; rest /= 10; } while (rest);
    if (value < 0) { at--; ELEM(digits, at) = '-'; }
    emit(out, (SpanU8){digits + at, 21 - at});
}
static void generate(Cursor *out, Rng *rng, u32 rows) {
    for (u32 row = 0; row < rows; row++) {
        for (int k = 0; k < 4; k++) emit(out, ELEM(SYLLABLES, rng_below(rng, 8)));
        emit(out, STR(", "));
        emit(out, ELEM(KINDS, rng_below(rng, 3)));
        emit(out, STR(", "));
        emit_number(out, rng_below(rng, 100));
        emit(out, STR(", "));
        emit_number(out, rng_below(rng, 1000000));
        emit(out, STR("\n"));
    }
}
static bool equal(SpanU8 a, SpanU8 b) { return a.len == b.len && !memcmp(a.ptr, b.ptr, a.len); }
static bool until(Cursor *r, u8 delimiter, SpanU8 *out) {
    if (r->at >= r->bytes.len) return false;
    u8 *start = r->bytes.ptr + r->at, *end = memchr(start, delimiter, r->bytes.len - r->at);
    *out = (SpanU8){start, end ? end - start : r->bytes.len - r->at};
    r->at += out->len + (end != NULL);
    return true;
}
static bool is_space(u8 c) { return c == ' ' || c == '\t' || c == '\n' || c == '\r'; }
static bool field(Cursor *r, SpanU8 *f) {
    if (!until(r, ',', f)) return false;
    while (f->len && is_space(f->ptr[0])) f->ptr++, f->len--;
    while (f->len && is_space(f->ptr[f->len - 1])) f->len--;
    return true;
}
static bool parse_number(SpanU8 t, u64 most, u64 *out) {
    u64 n = 0;
    for (usize i = 0; i < t.len; i++) {
        u8 digit = ITEM(t, i) - '0';
        if (digit > 9 || n > (most - digit) / 10) return false;
        n = n * 10 + digit;
    }
    *out = n;
    return t.len > 0;
}
static bool parse_row(SpanU8 line, Row *row) {
    Cursor r = {line};
    SpanU8 f;
    u64 n;
    if (!field(&r, &row->name) || !field(&r, &f)) return false;
    if (equal(f, STR("sale"))) row->kind = SALE;
    else if (equal(f, STR("refund"))) row->kind = REFUND;
    else if (equal(f, STR("sample"))) row->kind = SAMPLE;
    else return false;
    if (!field(&r, &f) || !parse_number(f, UINT32_MAX, &n)) return false;
    row->quantity = n;
    if (!field(&r, &f)) return false;
    bool negative = f.len && f.ptr[0] == '-';
    if (!parse_number(SLICE(SpanU8, f, negative, f.len), INT64_MAX, &n)) return false;
    row->cents = negative ? -n : n;
    return true;
}
static u64 hash_text(SpanU8 t) { u64 h = 14695981039346656037u; for (usize i = 0; i < t.len; i++) h = (h ^ ITEM(t, i)) * 1099511628211; return h; }
static i64 worth(Row r) { return r.kind == SALE ? r.cents * r.quantity : r.kind == REFUND ? -r.cents * r.quantity : 0; }
static usize group(SpanU8 text, Totals table) {
    Cursor reader = {text};
    usize mask = table.len - 1, count = 0;
    for (SpanU8 line; until(&reader, '\n', &line);) {
        Row row;
        if (line.len && line.ptr[line.len - 1] == '\r') line.len--;
        if (!parse_row(line, &row)) exit(1);
        usize at = (hash_text(row.name) >> 20) & mask;
        while (ITEM(table, at).rows != 0 && !equal(ITEM(table, at).name, row.name)) at = (at + 1) & mask;
        ITEM(table, at) = (Total){row.name, ITEM(table, at).rows + 1, ITEM(table, at).cents + worth(row)};
    }
    for (usize i = 0; i < table.len; i++) if (ITEM(table, i).rows != 0) { ITEM(table, count) = ITEM(table, i); count++; }
    return count;
}
static bool precedes(const Total *a, const Total *b) {
    if (a->rows != b->rows) return a->rows > b->rows;
    int order = memcmp(a->name.ptr, b->name.ptr, a->name.len < b->name.len ? a->name.len : b->name.len);
    return order ? order < 0 : a->name.len < b->name.len;
}
static void sort(Totals items, Totals scratch) {
    usize count = items.len, half = count / 2;
    if (count < 2) return;
    sort(SLICE(Totals, items, 0, half), scratch);
    sort(SLICE(Totals, items, half, count), scratch);
    memmove(scratch.ptr, items.ptr, (half < scratch.len ? half : scratch.len) * sizeof(Total));
    for (usize left = 0, right = half; left < half;) {
        if (right < count && precedes(&ITEM(items, right), &ITEM(scratch, left))) { ITEM(items, left + right - half) = ITEM(items, right); right++; }
        else { ITEM(items, left + right - half) = ITEM(scratch, left); left++; }
    }
}
static void format(Cursor *out, Totals totals) {
    SpanU8 spaces = STR("                        ");
    for (usize i = 0; i < totals.len; i++) {
        const Total *t = &ITEM(totals, i);
        emit(out, t->name);
        if (t->name.len < 24) emit(out, SLICE(SpanU8, spaces, t->name.len, 24));
        emit_number(out, t->rows);
        emit(out, STR(" rows, "));
        emit_number(out, t->cents);
        emit(out, STR("\n"));
    }
}
static u64 run(u32 size) {
    SpanU8 log_bytes = NEW(SpanU8, 3000000), report_bytes = NEW(SpanU8, 300000);
    Totals table = NEW(Totals, 16384), scratch = NEW(Totals, 8192);
    Rng rng = {13};
    u64 hash = 0;
    for (u32 round = 0; round < size; round++) {
        Cursor log = {log_bytes}, report = {report_bytes};
        generate(&log, &rng, 60000);
        memset(table.ptr, 0, table.len * sizeof(Total));
        usize count = group(SLICE(SpanU8, log_bytes, 0, log.at), table);
        sort(SLICE(Totals, table, 0, count), scratch);
        format(&report, SLICE(Totals, table, 0, count));
        hash = mix(hash, hash_text(SLICE(SpanU8, report_bytes, 0, report.at)));
    }
    return hash;
}

int main(int argc, char **argv) {
    if (argc < 2) return 1;
    printf("%" PRIu64 "\n", run((u32)strtoul(argv[1], NULL, 10)));
    return 0;
}
