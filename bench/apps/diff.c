#include "common.h"

enum { CONTEXT = 3 };
#define EMPTY 0xffffffffu
static const SpanU8 WORDS[16] = {STR("let"), STR("count"), STR("="), STR("items[i]"), STR("return"), STR("if"), STR("self.length"), STR("+"),
                                 STR("{"), STR("}"), STR("while"), STR("index"), STR("0"), STR("buffer"), STR("check"), STR("result")};
typedef struct { u32 hash, id; } Slot;
typedef SPAN_OF(Slot) Slots;
typedef SPAN_OF(SpanU8) Lines;
typedef LIST_OF(u32) Ids;
typedef struct { Slots slots; LIST_OF(SpanU8) lines; } Interner;
typedef enum { KEEP, REMOVE, INSERT } Action;
typedef struct { Action action; u32 old, new; } Edit;
typedef LIST_OF(Edit) EditList;
typedef SPAN_OF(Edit) Edits;
typedef LIST_OF(i32) Trace;
typedef struct { usize start, end; } Range;

static u32 intern(Interner *in, SpanU8 line) {
    u32 hash = hash_text(line) >> 24;
    usize mask = in->slots.len - 1, at = hash & mask;
    for (; ITEM(in->slots, at).id != EMPTY; at = (at + 1) & mask) {
        Slot slot = ITEM(in->slots, at);
        if (slot.hash == hash && equal(ITEM(in->lines, slot.id), line)) return slot.id;
    }
    if (in->lines.len > mask / 2) exit(1);
    ITEM(in->slots, at) = (Slot){hash, in->lines.len};
    PUSH(in->lines, line);
    return ITEM(in->slots, at).id;
}
static Ids split(Interner *in, SpanU8 rest) {
    Ids ids = {0};
    while (rest.len > 0) {
        u8 *end = memchr(rest.ptr, '\n', rest.len);
        usize length = end ? (usize)(end - rest.ptr) : rest.len;
        PUSH(ids, intern(in, SLICE(SpanU8, rest, 0, length)));
        length += end != NULL;
        rest = (SpanU8){rest.ptr + length, rest.len - length};
    }
    return ids;
}
static i32 reach(const Trace *t, i32 d, i32 k) { return ITEM(*t, d * (d + 1) / 2 + (k + d) / 2); }
static bool inserts(const Trace *t, i32 d, i32 k) { return k == -d || (k != d && reach(t, d - 1, k - 1) < reach(t, d - 1, k + 1)); }
static i32 start(const Trace *t, i32 d, i32 k) { return d == 0 ? 0 : inserts(t, d, k) ? reach(t, d - 1, k + 1) : reach(t, d - 1, k - 1) + 1; }
static i32 search(SpanU32 old, SpanU32 new, Trace *trace) {
    i32 n = old.len, m = new.len;
    for (i32 d = 0; d < n + m; d++)
        for (i32 k = -d; k <= d; k += 2) {
            i32 x = start(trace, d, k);
            while (x < n && x - k < m && ITEM(old, x) == ITEM(new, x - k)) x++;
            if (x >= n && x - k >= m) return d;
            PUSH(*trace, x);
        }
    return n + m;
}
static void reverse(Edits items) {
    for (usize i = 0; i < items.len / 2; i++) {
        Edit held = ITEM(items, i);
        ITEM(items, i) = ITEM(items, items.len - 1 - i);
        ITEM(items, items.len - 1 - i) = held;
    }
}
static EditList compare(SpanU32 old, SpanU32 new) {
    Trace trace = {0};
    EditList edits = {0};
    i32 d = search(old, new, &trace), x = old.len, y = new.len;
    while (x > 0 || y > 0) {
        Action action = KEEP;
        if (x > start(&trace, d, x - y)) x--, y--;
        else if (inserts(&trace, d, x - y)) action = INSERT, y--, d--;
        else action = REMOVE, x--, d--;
        PUSH(edits, (Edit){action, x, y});
    }
    reverse(VIEW(Edits, edits));
    free(trace.ptr);
    return edits;
}
static bool next_hunk(Edits edits, usize first, Range *out) {
    while (first < edits.len && ITEM(edits, first).action == KEEP) first++;
    if (first == edits.len) return false;
    usize end = first + 1;
    for (usize at = end; at < edits.len && at <= end + 2 * CONTEXT; at++) if (ITEM(edits, at).action != KEEP) end = at + 1;
    *out = (Range){first > CONTEXT ? first - CONTEXT : 0, end + CONTEXT < edits.len ? end + CONTEXT : edits.len};
    return true;
}
static void write_line(Text *out, SpanU8 prefix, SpanU8 line) {
    text_append(out, prefix);
    text_append(out, line);
    text_push(out, '\n');
}
static void write_extent(Text *out, SpanU8 prefix, u32 first, Edits hunk, Action absent) {
    u64 count = 0;
    for (usize i = 0; i < hunk.len; i++) if (ITEM(hunk, i).action != absent) count++;
    text_append(out, prefix);
    text_number(out, (u64)first + 1);
    text_append(out, STR(","));
    text_number(out, count);
}
static Text format(Edits edits, SpanU32 old, SpanU32 new, Lines lines) {
    Text out = {0};
    text_append(&out, STR("--- old\n+++ new\n"));
    for (Range range = {0}; next_hunk(edits, range.end, &range);) {
        Edits hunk = SLICE(Edits, edits, range.start, range.end);
        write_extent(&out, STR("@@ -"), ITEM(hunk, 0).old, hunk, INSERT);
        write_extent(&out, STR(" +"), ITEM(hunk, 0).new, hunk, REMOVE);
        text_append(&out, STR(" @@\n"));
        for (usize i = 0; i < hunk.len; i++) {
            Edit edit = ITEM(hunk, i);
            switch (edit.action) {
            case KEEP: write_line(&out, STR(" "), ITEM(lines, ITEM(old, edit.old))); break;
            case REMOVE: write_line(&out, STR("-"), ITEM(lines, ITEM(old, edit.old))); break;
            case INSERT: write_line(&out, STR("+"), ITEM(lines, ITEM(new, edit.new))); break;
            }
        }
    }
    return out;
}
static void random_line(Text *out, Rng *rng) {
    for (u32 n = rng_below(rng, 9); n > 0; n--) {
        text_append(out, STR(" "));
        text_append(out, ELEM(WORDS, rng_below(rng, 16)));
    }
    text_append(out, STR("\n"));
}
static void generate(Text *old, Text *new, Rng *rng) {
    for (int line = 0; line < 5000; line++) {
        usize from = old->len;
        random_line(old, rng);
        u32 fate = rng_below(rng, 100);
        if (fate >= 3 && fate < 9) random_line(new, rng);
        if (fate >= 6) text_append(new, SLICE(SpanU8, *old, from, old->len));
    }
}
static u64 run(u32 size) {
    Slots slots = NEW(Slots, 16384);
    Rng rng = {43};
    u64 hash = 0;
    for (u32 round = 0; round < size; round++) {
        Text old_text = {0}, new_text = {0};
        generate(&old_text, &new_text, &rng);
        memset(slots.ptr, 0xff, slots.len * sizeof(Slot));
        Interner interner = {slots};
        Ids old = split(&interner, VIEW(SpanU8, old_text)), new = split(&interner, VIEW(SpanU8, new_text));
        EditList edits = compare(VIEW(SpanU32, old), VIEW(SpanU32, new));
        Text patch = format(VIEW(Edits, edits), VIEW(SpanU32, old), VIEW(SpanU32, new), VIEW(Lines, interner.lines));
        hash = mix(hash, hash_text(VIEW(SpanU8, patch)));
        free(patch.ptr);
        free(edits.ptr);
        free(new.ptr);
        free(old.ptr);
        free(interner.lines.ptr);
        free(new_text.ptr);
        free(old_text.ptr);
    }
    return hash;
}
