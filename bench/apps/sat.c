#include "common.h"

enum { VARIABLES = 100, CLAUSES = 426 };
enum { UNKNOWN, YES, NO };
typedef u8 Truth;
typedef u32 Literal;
typedef SPAN_OF(Literal) Literals;
typedef struct { usize start, end; } Clause;
typedef struct { Literal literal; usize trail_length; bool flipped; } Decision;
typedef LIST_OF(u32) Watchers;
typedef struct {
    LIST_OF(Literal) literals, trail;
    LIST_OF(Clause) clauses;
    LIST_OF(Watchers) watches;
    LIST_OF(Decision) decisions;
    Truth values[VARIABLES];
    f64 activity[VARIABLES], bump;
    usize propagated;
    u64 conflicts;
} Solver;

static Truth truth(const Solver *s, Literal literal) {
    Truth value = ELEM(s->values, literal >> 1);
    if (value == UNKNOWN || !(literal & 1)) return value;
    return value == YES ? NO : YES;
}
static void watch(Solver *s, Literal literal, u32 clause) {
    Watchers *list = &ITEM(s->watches, literal);
    PUSH(*list, clause);
}
static void unwatch(Solver *s, Literal literal, usize at) {
    Watchers *list = &ITEM(s->watches, literal);
    if (at < list->len) list->ptr[at] = list->ptr[--list->len];
}
static bool watcher(const Solver *s, Literal literal, usize at, u32 *index) {
    const Watchers *list = &ITEM(s->watches, literal);
    CHECK(at < list->len);
    *index = list->ptr[at];
    return true;
}
static void add_clause(Solver *s, Literals literals) {
    u32 index = s->clauses.len;
    usize start = s->literals.len;
    RESERVE(s->literals, literals.len);
    memcpy(s->literals.ptr + start, literals.ptr, literals.len * sizeof(Literal));
    s->literals.len += literals.len;
    PUSH(s->clauses, (Clause){start, start + literals.len});
    watch(s, ITEM(literals, 0), index);
    watch(s, ITEM(literals, 1), index);
}
static Literals literals_of(Solver *s, u32 index) {
    Clause clause = ITEM(s->clauses, index);
    return SLICE(Literals, s->literals, clause.start, clause.end);
}
static void assign(Solver *s, Literal literal) {
    ELEM(s->values, literal >> 1) = literal & 1 ? NO : YES;
    PUSH(s->trail, literal);
}
static void swap(Literals items, usize a, usize b) {
    Literal held = ITEM(items, a);
    ITEM(items, a) = ITEM(items, b);
    ITEM(items, b) = held;
}
static bool replacement(const Solver *s, Literals clause, usize *out) {
    for (usize k = 2; k < clause.len; k++) if (truth(s, ITEM(clause, k)) != NO) { *out = k; return true; }
    return false;
}
static bool propagate(Solver *s, u32 *conflict) {
    while (s->propagated < s->trail.len) {
        Literal falsified = ITEM(s->trail, s->propagated++) ^ 1;
        u32 index;
        for (usize at = 0, k; watcher(s, falsified, at, &index);) {
            Literals clause = literals_of(s, index);
            if (ITEM(clause, 0) == falsified) swap(clause, 0, 1);
            Truth other = truth(s, ITEM(clause, 0));
            if (other != YES) {
                if (replacement(s, clause, &k)) {
                    swap(clause, 1, k);
                    watch(s, ITEM(clause, 1), index);
                    unwatch(s, falsified, at);
                    continue;
                }
                if (other == NO) { *conflict = index; return true; }
                assign(s, ITEM(clause, 0));
            }
            at++;
        }
    }
    return false;
}
static void blame(Solver *s, u32 index) {
    Literals clause = literals_of(s, index);
    for (usize k = 0; k < clause.len; k++) ELEM(s->activity, ITEM(clause, k) >> 1) += s->bump;
    s->conflicts++;
    s->bump *= 1.02;
    if (s->bump > 1e20) {
        for (u32 variable = 0; variable < VARIABLES; variable++) ELEM(s->activity, variable) /= s->bump;
        s->bump = 1;
    }
}
static bool choose(const Solver *s, Literal *best) {
    bool found = false;
    f64 most = -1;
    for (u32 variable = 0; variable < VARIABLES; variable++)
        if (ELEM(s->values, variable) == UNKNOWN && ELEM(s->activity, variable) > most) {
            most = ELEM(s->activity, variable);
            *best = variable * 2;
            found = true;
        }
    return found;
}
static void decide(Solver *s, Literal literal, bool flipped) {
    s->propagated = s->trail.len;
    PUSH(s->decisions, (Decision){literal, s->propagated, flipped});
    assign(s, literal);
}
static bool backtrack(Solver *s, Literal *tried) {
    Decision last;
    do {
        CHECK(s->decisions.len > 0);
        last = s->decisions.ptr[--s->decisions.len];
    } while (last.flipped);
    while (s->trail.len > last.trail_length) ELEM(s->values, s->trail.ptr[--s->trail.len] >> 1) = UNKNOWN;
    *tried = last.literal;
    return true;
}
static bool solve(Solver *s, u64 *model) {
    for (;;) {
        u32 conflict;
        Literal literal;
        if (propagate(s, &conflict)) {
            blame(s, conflict);
            CHECK(backtrack(s, &literal));
            decide(s, literal ^ 1, true);
        } else if (choose(s, &literal)) decide(s, literal, false);
        else break;
    }
    *model = 0;
    for (u32 variable = 0; variable < VARIABLES; variable++) if (ELEM(s->values, variable) == YES) *model = mix(*model, variable);
    return true;
}
static void random_clause(Rng *rng, Literal c[3]) {
    do for (int k = 0; k < 3; k++) c[k] = rng_below(rng, 2 * VARIABLES);
    while (c[0] >> 1 == c[1] >> 1 || c[0] >> 1 == c[2] >> 1 || c[1] >> 1 == c[2] >> 1);
}
static void release(Solver *s) {
    for (usize i = 0; i < s->watches.len; i++) free(s->watches.ptr[i].ptr);
    free(s->watches.ptr);
    free(s->literals.ptr);
    free(s->clauses.ptr);
    free(s->trail.ptr);
    free(s->decisions.ptr);
}
static u64 run(u32 size) {
    Rng rng = {31};
    u64 hash = 0, model;
    for (u32 problem = 0; problem < size; problem++) {
        Solver solver = {.bump = 1};
        for (u32 code = 0; code < 2 * VARIABLES; code++) PUSH(solver.watches, (Watchers){0});
        for (u32 i = 0; i < CLAUSES; i++) {
            Literal clause[3];
            random_clause(&rng, clause);
            add_clause(&solver, SPAN(Literals, clause));
        }
        hash = mix(hash, solve(&solver, &model) ? model : 1);
        hash = mix(hash, solver.conflicts);
        release(&solver);
    }
    return hash;
}
