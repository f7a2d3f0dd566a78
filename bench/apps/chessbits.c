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

enum { PAWN, KNIGHT, BISHOP, ROOK, QUEEN, KING };
#define FILE_A 0x0101010101010101ul
#define FILE_H 0x8080808080808080ul
static const i32 STEP_X[8] = {1, 0, 1, -1, -1, 0, -1, 1}, STEP_Y[8] = {0, 1, 1, 1, 0, -1, -1, -1};
static const i32 JUMP_X[8] = {1, 2, 2, 1, -1, -2, -2, -1}, JUMP_Y[8] = {2, 1, -1, -2, -2, -1, 1, 2};
typedef struct { u64 rays[8][64], knight[64], king[64]; } Tables;
typedef struct { u64 pieces[6], sides[2]; u8 turn; } Board;
typedef struct { u8 from, to, piece, becomes; } Move;
typedef struct { Move moves[128]; usize count; } MoveList;
static u32 lowest(u64 bits) { return __builtin_ctzl(bits); }
static u32 highest(u64 bits) { return 63 - __builtin_clzl(bits); }
static u64 square(i32 x, i32 y) { return x < 0 || x > 7 || y < 0 || y > 7 ? 0 : 1ul << (y * 8 + x); }
static void prepare(Tables *t) {
    for (int at = 0; at < 64; at++)
        for (int d = 0; d < 8; d++) {
            t->knight[at] |= square(at % 8 + JUMP_X[d], at / 8 + JUMP_Y[d]);
            t->king[at] |= square(at % 8 + STEP_X[d], at / 8 + STEP_Y[d]);
            for (int k = 1; k < 8; k++) t->rays[d][at] |= square(at % 8 + k * STEP_X[d], at / 8 + k * STEP_Y[d]);
        }
}
static u64 slide(const Tables *t, u32 direction, u32 from, u64 occupied) {
    u64 ray = ELEM(ELEM(t->rays, direction), from), blockers = ray & occupied;
    if (blockers == 0) return ray;
    if (direction < 4) return ray ^ ELEM(ELEM(t->rays, direction), lowest(blockers));
    return ray ^ ELEM(ELEM(t->rays, direction), highest(blockers));
}
static u64 straight(const Tables *t, u32 f, u64 o) { return slide(t, 0, f, o) | slide(t, 1, f, o) | slide(t, 4, f, o) | slide(t, 5, f, o); }
static u64 diagonal(const Tables *t, u32 f, u64 o) { return slide(t, 2, f, o) | slide(t, 3, f, o) | slide(t, 6, f, o) | slide(t, 7, f, o); }
static u64 pawn_attacks(u64 bit, u8 side) {
    return side == 0 ? (bit & ~FILE_A) << 7 | (bit & ~FILE_H) << 9 : (bit & ~FILE_A) >> 9 | (bit & ~FILE_H) >> 7;
}
static u64 pawn_pushes(u64 bit, u8 side, u64 empty) {
    if (side == 0) { u64 up = bit << 8 & empty; return up | ((up & 0xff0000) << 8 & empty); }
    u64 down = bit >> 8 & empty;
    return down | ((down & 0xff0000000000) >> 8 & empty);
}
static bool in_check(const Tables *t, const Board *b, u8 side) {
    u64 king = b->pieces[KING] & ELEM(b->sides, side);
    u32 at = lowest(king);
    u64 enemy = ELEM(b->sides, side ^ 1), occupied = b->sides[0] | b->sides[1];
    u64 attackers = (ELEM(t->knight, at) & b->pieces[KNIGHT]) | (ELEM(t->king, at) & b->pieces[KING]) | (pawn_attacks(king, side) & b->pieces[PAWN]);
    attackers |= straight(t, at, occupied) & (b->pieces[ROOK] | b->pieces[QUEEN]);
    attackers |= diagonal(t, at, occupied) & (b->pieces[BISHOP] | b->pieces[QUEEN]);
    return (attackers & enemy) != 0;
}
static u64 reach(const Tables *t, const Board *b, u8 piece, u32 from) {
    u64 occupied = b->sides[0] | b->sides[1];
    switch (piece) {
    case PAWN: return (pawn_attacks(1ul << from, b->turn) & occupied) | pawn_pushes(1ul << from, b->turn, ~occupied);
    case KNIGHT: return ELEM(t->knight, from);
    case BISHOP: return diagonal(t, from, occupied);
    case ROOK: return straight(t, from, occupied);
    case QUEEN: return diagonal(t, from, occupied) | straight(t, from, occupied);
    default: return ELEM(t->king, from);
    }
}
static void push(MoveList *list, Move move) { ELEM(list->moves, list->count) = move; list->count++; }
static void generate(const Tables *t, const Board *b, MoveList *list) {
    for (u8 piece = 0; piece < 6; piece++)
        for (u64 own = ELEM(b->pieces, piece) & ELEM(b->sides, b->turn); own; own &= own - 1) {
            u32 from = lowest(own);
            for (u64 targets = reach(t, b, piece, from) & ~ELEM(b->sides, b->turn); targets; targets &= targets - 1) {
                u32 to = lowest(targets);
                push(list, (Move){from, to, piece, piece == PAWN && (to < 8 || to >= 56) ? QUEEN : piece});
            }
        }
}
static Board play(Board b, Move move) {
    u64 from = 1ul << move.from, to = 1ul << move.to;
    for (int piece = 0; piece < 6; piece++) b.pieces[piece] &= ~to;
    ELEM(b.pieces, move.piece) ^= from;
    ELEM(b.pieces, move.becomes) |= to;
    ELEM(b.sides, b.turn) ^= from | to;
    b.turn ^= 1;
    ELEM(b.sides, b.turn) &= ~to;
    return b;
}
static u64 perft(const Tables *t, Board b, u32 depth) {
    if (depth == 0) return 1;
    MoveList list = {0};
    generate(t, &b, &list);
    u64 nodes = 0;
    for (usize i = 0; i < list.count; i++) {
        Board after = play(b, ELEM(list.moves, i));
        if (!in_check(t, &after, b.turn)) nodes += perft(t, after, depth - 1);
    }
    return nodes;
}
static u64 run(u32 depth) {
    Tables t = {0};
    prepare(&t);
    Board start = {{0x00ff00000000ff00, 0x4200000000000042, 0x2400000000000024, 0x8100000000000081, 0x0800000000000008, 0x1000000000000010}, {0xffff, 0xffff000000000000}, 0};
    return mix(perft(&t, start, depth), perft(&t, play(start, (Move){12, 28, PAWN, PAWN}), depth));
}

int main(int argc, char **argv) {
    if (argc < 2) return 1;
    printf("%" PRIu64 "\n", run((u32)strtoul(argv[1], NULL, 10)));
    return 0;
}
