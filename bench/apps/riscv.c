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

typedef enum { OK, FAULT, ILLEGAL } Error;
#define TRY(e) do { Error err_ = (e); if (err_) return err_; } while (0)
typedef struct { u32 opcode, rd, funct3, rs1, rs2, funct7; i32 immediate; } Decoded;
static Decoded decode(u32 w) { return (Decoded){w & 127, w >> 7 & 31, w >> 12 & 7, w >> 15 & 31, w >> 20 & 31, w >> 25, (i32)w >> 20}; }
static u32 split_immediate(Decoded d) { return ((u32)d.immediate & ~31u) | d.rd; }
static u32 alu(Decoded d, u32 a, u32 b, bool alternate) {
    switch (d.funct3) {
    case 0: return alternate ? a - b : a + b;
    case 1: return a << (b & 31);
    case 2: return (i32)a < (i32)b;
    case 4: return a ^ b;
    case 5: return alternate ? (u32)((i32)a >> (b & 31)) : a >> (b & 31);
    case 6: return a | b;
    default: return a & b;
    }
}
static Error taken(u32 funct3, u32 a, u32 b, bool *out) {
    switch (funct3) {
    case 0: *out = a == b; return OK;
    case 1: *out = a != b; return OK;
    case 4: *out = (i32)a < (i32)b; return OK;
    case 6: *out = a < b; return OK;
    case 7: *out = a >= b; return OK;
    default: return ILLEGAL;
    }
}
typedef struct { u32 x[32], pc; u64 retired; bool halted; SpanU8 memory; } Cpu;
static Error load32(const Cpu *c, usize at, u32 *out) {
    if (at + 4 > c->memory.len) return FAULT;
    *out = ITEM(c->memory, at) | ITEM(c->memory, at + 1) << 8 | ITEM(c->memory, at + 2) << 16 | (u32)ITEM(c->memory, at + 3) << 24;
    return OK;
}
static Error store32(Cpu *c, usize at, u32 v) {
    if (at + 4 > c->memory.len) return FAULT;
    ITEM(c->memory, at) = v; ITEM(c->memory, at + 1) = v >> 8; ITEM(c->memory, at + 2) = v >> 16; ITEM(c->memory, at + 3) = v >> 24;
    return OK;
}
static void set(Cpu *c, u32 rd, u32 v) { if (rd != 0) ELEM(c->x, rd) = v; }
static Error step(Cpu *c) {
    u32 word, loaded;
    bool jumps;
    TRY(load32(c, c->pc, &word));
    Decoded d = decode(word);
    u32 a = ELEM(c->x, d.rs1), b = ELEM(c->x, d.rs2), next = c->pc + 4;
    switch (d.opcode) {
    case 0x03: TRY(load32(c, a + (u32)d.immediate, &loaded)); set(c, d.rd, loaded); break;
    case 0x13: set(c, d.rd, alu(d, a, d.immediate, d.funct3 == 5 && d.funct7 == 32)); break;
    case 0x23: TRY(store32(c, a + split_immediate(d), b)); break;
    case 0x33: set(c, d.rd, d.funct7 == 1 ? a * b : alu(d, a, b, d.funct7 == 32)); break;
    case 0x37: set(c, d.rd, word & 0xfffff000); break;
    case 0x63: TRY(taken(d.funct3, a, b, &jumps)); if (jumps) next = c->pc + split_immediate(d); break;
    case 0x73: c->halted = true; break;
    default: return ILLEGAL;
    }
    c->pc = next;
    c->retired++;
    return OK;
}
static u32 imm(u32 op, u32 f3, u32 rd, u32 rs1, i32 v) { return op | rd << 7 | f3 << 12 | rs1 << 15 | (u32)v << 20; }
static u32 reg(u32 f3, u32 f7, u32 rd, u32 rs1, u32 rs2) { return 0x33 | rd << 7 | f3 << 12 | rs1 << 15 | rs2 << 20 | f7 << 25; }
static u32 two(u32 op, u32 f3, u32 rs1, u32 rs2, i32 v) { return op | ((u32)v & 31) << 7 | f3 << 12 | rs1 << 15 | rs2 << 20 | ((u32)v >> 5) << 25; }
static Error assemble(Cpu *c) {
    u32 words[] = {0x37 | 1 << 7 | 0x1000, imm(0x13, 0, 2, 1, 1024), imm(0x13, 0, 3, 1, 0), imm(0x13, 1, 6, 5, 13), reg(4, 0, 5, 5, 6),
        imm(0x13, 5, 6, 5, 17), reg(4, 0, 5, 5, 6), reg(0, 1, 7, 5, 5), imm(0x13, 0, 4, 3, 0), two(0x63, 0, 4, 1, 24), imm(0x03, 2, 8, 4, -4),
        two(0x63, 7, 7, 8, 16), two(0x23, 2, 4, 8, 0), imm(0x13, 0, 4, 4, -4), two(0x63, 0, 0, 0, -20), two(0x23, 2, 4, 7, 0),
        imm(0x13, 0, 3, 3, 4), two(0x63, 6, 3, 2, -56), 0x73};
    for (usize i = 0; i < LEN(words); i++) TRY(store32(c, i * 4, words[i]));
    return OK;
}
static u64 run(u32 size) {
    Cpu cpu = {.memory = NEW(SpanU8, 65536 + (usize)size)};
    if (assemble(&cpu)) exit(1);
    cpu.x[5] = size;
    u64 hash = 0;
    for (u32 round = 0; round < size; round++) {
        cpu.pc = 0;
        cpu.halted = false;
        while (!cpu.halted) if (step(&cpu)) exit(1);
        u32 middle;
        if (load32(&cpu, 4096 + 512, &middle)) exit(1);
        hash = mix(hash, cpu.retired + middle);
    }
    return hash;
}

int main(int argc, char **argv) {
    if (argc < 2) return 1;
    printf("%" PRIu64 "\n", run((u32)strtoul(argv[1], NULL, 10)));
    return 0;
}
