#include "common.h"

#define NONE 0xffffffffu
static const SpanU8 KEYWORDS[5] = {STR("fn"), STR("let"), STR("if"), STR("while"), STR("return")};
static const SpanU8 OPERANDS[4] = {STR("a"), STR("b"), STR("3"), STR("0.5")};
static const SpanU8 OPERATORS[3] = {STR(" + "), STR(" - "), STR(" * ")};
static const SpanU8 SCRIPT[4] = {
    STR("fn fib(n) { if n < 2 { return n; } return fib(n - 1) + fib(n - 2); }\n"),
    STR("fn gcd(a, b) { while 0 < b { let rest = a % b; a = b; b = rest; } return a; }\n"),
    STR("fn fold(f, n) { let sum = 0; let i = 0; while i < n { sum = sum + f(i % 17, seed % 13); i = i + 1; } return sum; }\n"),
    STR("return fib(10 + seed % 5) + fold(gcd, 200) + fold(formula, 100);\n"),
};
typedef struct { enum { T_END, T_INTEGER, T_REAL, T_NAME, T_SYMBOL } tag; union { i64 integer; f64 real; u32 name; u8 symbol; }; } Token;
typedef struct { u32 head, body; } Pair;
/* A failure is a value of its own, so that a result fits two registers. */
typedef struct { enum { NOTHING, TRUTH, INTEGER, REAL, FUNCTION, FAILED } tag; union { bool truth; i64 integer; f64 real; Pair function; }; } Value;
#define FAILURE ((Value){FAILED})
#define TRY(e) ({ Value value_ = (e); if (value_.tag == FAILED) return value_; value_; })
typedef struct { u8 operator; u32 left, right; } Binary;
typedef enum { LITERAL, VARIABLE, BINARY, CALL, DEFINE, ASSIGN, BRANCH, REPEAT, LEAVE } Kind;
typedef struct { Kind tag; union { Value value; u32 name, operand; Binary binary; Pair pair; }; } Node;
typedef struct { Node node; u32 next; } Linked;
typedef SPAN_OF(Linked) Nodes;
typedef struct { SpanU8 source; usize at; Token token; LIST_OF(SpanU8) names; LIST_OF(Linked) nodes; } Parser;

static u32 precedence(u8 c) { return c == '(' ? 5 : c == '*' || c == '%' ? 4 : c == '+' || c == '-' ? 3 : c == '<' ? 2 : c == '='; }
static u32 intern(Parser *p, SpanU8 name) {
    for (usize i = 0; i < p->names.len; i++) if (equal(ITEM(p->names, i), name)) return i;
    PUSH(p->names, name);
    return p->names.len - 1;
}
static bool is_space(u8 c) { return c == ' ' || c == '\t' || c == '\n' || c == '\r'; }
static bool is_digit(u8 c) { return c >= '0' && c <= '9'; }
static bool is_letter(u8 c) { return c == '_' || ((c | 32) >= 'a' && (c | 32) <= 'z'); }
static u8 peek(const Parser *p) { return p->at < p->source.len ? ITEM(p->source, p->at) : 0; }
static void advance(Parser *p) {
    while (is_space(peek(p))) p->at++;
    usize start = p->at;
    if (start == p->source.len) p->token = (Token){T_END};
    else if (is_digit(peek(p))) {
        i64 n = 0, scale = 1;
        for (; is_digit(peek(p)); p->at++) n = n * 10 + peek(p) - '0';
        if (peek(p) == '.') {
            for (p->at++; is_digit(peek(p)); p->at++, scale *= 10) n = n * 10 + peek(p) - '0';
            p->token = (Token){T_REAL, .real = (f64)n / scale};
        } else p->token = (Token){T_INTEGER, .integer = n};
    } else if (is_letter(peek(p))) {
        while (is_letter(peek(p)) || is_digit(peek(p))) p->at++;
        p->token = (Token){T_NAME, .name = intern(p, SLICE(SpanU8, p->source, start, p->at))};
    } else p->token = (Token){T_SYMBOL, .symbol = ITEM(p->source, p->at++)};
}
static u8 symbol(const Parser *p) { return p->token.tag == T_SYMBOL ? p->token.symbol : p->token.tag == T_END ? 0 : ' '; }
static u32 name(const Parser *p) { return p->token.tag == T_NAME ? p->token.name : NONE; }
static bool require(Parser *p, u8 wanted) {
    CHECK(symbol(p) == wanted);
    advance(p);
    return true;
}
static u32 add(Parser *p, Node node) {
    PUSH(p->nodes, (Linked){node, NONE});
    return p->nodes.len - 1;
}
static bool expression(Parser *p, u32 least, u32 *out);
static bool statement(Parser *p, u32 *out);
static bool list(Parser *p, u8 close, u32 *first) {
    u32 next;
    *first = NONE;
    if (require(p, close)) return true;
    if (close == ')') CHECK(expression(p, 0, first) && (symbol(p) == close || require(p, ',')));
    else CHECK(statement(p, first));
    CHECK(list(p, close, &next));
    ITEM(p->nodes, *first).next = next;
    return true;
}
static bool primary(Parser *p, u32 *out) {
    Token token = p->token;
    advance(p);
    switch (token.tag) {
    case T_INTEGER: *out = add(p, (Node){LITERAL, .value = {INTEGER, .integer = token.integer}}); return true;
    case T_REAL: *out = add(p, (Node){LITERAL, .value = {REAL, .real = token.real}}); return true;
    case T_NAME: *out = add(p, (Node){VARIABLE, .name = token.name}); return true;
    case T_SYMBOL: return token.symbol == '(' && expression(p, 0, out) && require(p, ')');
    default: return false;
    }
}
static bool expression(Parser *p, u32 least, u32 *left) {
    u32 target = name(p), right;
    CHECK(primary(p, left));
    while (precedence(symbol(p)) > least) {
        u8 operator = symbol(p);
        advance(p);
        if (operator == '(') {
            CHECK(list(p, ')', &right));
            *left = add(p, (Node){CALL, .pair = {*left, right}});
        } else if (operator == '=') {
            CHECK(target != NONE && expression(p, 0, &right));
            *left = add(p, (Node){ASSIGN, .pair = {target, right}});
        } else {
            CHECK(expression(p, precedence(operator), &right));
            *left = add(p, (Node){BINARY, .binary = {operator, *left, right}});
        }
    }
    return true;
}
static bool with_block(Parser *p, Pair *pair) { return require(p, '{') && list(p, '}', &pair->body); }
static bool terminated(Parser *p, u32 *out) { return expression(p, 0, out) && require(p, ';'); }
static bool statement(Parser *p, u32 *out) {
    u32 keyword = name(p);
    if (keyword >= LEN(KEYWORDS)) return terminated(p, out);
    advance(p);
    Node node;
    Pair function;
    switch (keyword) {
    case 0:
    case 1:
        node = (Node){DEFINE, .pair = {name(p)}};
        CHECK(node.pair.head != NONE);
        advance(p);
        if (keyword == 0) {
            CHECK(require(p, '(') && list(p, ')', &function.head) && with_block(p, &function));
            node.pair.body = add(p, (Node){LITERAL, .value = {FUNCTION, .function = function}});
        } else CHECK(require(p, '=') && terminated(p, &node.pair.body));
        break;
    case 2:
    case 3:
        node.tag = keyword == 2 ? BRANCH : REPEAT;
        CHECK(expression(p, 0, &node.pair.head) && with_block(p, &node.pair));
        break;
    default:
        node.tag = LEAVE;
        CHECK(terminated(p, &node.operand));
    }
    *out = add(p, node);
    return true;
}

static bool to_real(Value v, f64 *out) {
    if (v.tag == INTEGER) *out = v.integer;
    else if (v.tag == REAL) *out = v.real;
    else return false;
    return true;
}
static Value apply(u8 operator, Value left, Value right) {
    if (left.tag == INTEGER && right.tag == INTEGER) {
        i64 a = left.integer, b = right.integer;
        switch (operator) {
        case '+': return (Value){INTEGER, .integer = a + b};
        case '-': return (Value){INTEGER, .integer = a - b};
        case '*': return (Value){INTEGER, .integer = a * b};
        case '<': return (Value){TRUTH, .truth = a < b};
        default: return b <= 0 ? FAILURE : (Value){INTEGER, .integer = a % b};
        }
    }
    f64 x, y;
    if (!to_real(left, &x) || !to_real(right, &y)) return FAILURE;
    switch (operator) {
    case '+': return (Value){REAL, .real = x + y};
    case '-': return (Value){REAL, .real = x - y};
    case '*': return (Value){REAL, .real = x * y};
    case '<': return (Value){TRUTH, .truth = x < y};
    default: return FAILURE;
    }
}
typedef struct { u32 name; Value value; } Binding;
typedef SPAN_OF(Binding) Bindings;
typedef struct { Nodes nodes; Bindings bindings; usize top; bool returning; } Machine;
static Binding *find(const Machine *m, u32 name) {
    for (usize at = m->top; at-- > 0;) if (ITEM(m->bindings, at).name == name) return &ITEM(m->bindings, at);
    return NULL;
}
static void bind(Machine *m, u32 name, Value value) {
    ITEM(m->bindings, m->top) = (Binding){name, value};
    m->top++;
}
static Value eval(Machine *m, u32 index);
static Value block(Machine *m, u32 first) {
    usize top = m->top;
    Value result = {NOTHING};
    for (u32 at = first; at != NONE; at = ITEM(m->nodes, at).next) {
        Value value = eval(m, at);
        if (value.tag == FAILED || m->returning) { result = value; break; }
    }
    m->top = top;
    return result;
}
static Value call(Machine *m, Pair function, u32 first) {
    usize top = m->top;
    Value result = FAILURE;
    for (u32 argument = first; argument != NONE; argument = ITEM(m->nodes, argument).next) {
        Value value = eval(m, argument);
        if (value.tag == FAILED) goto leave;
        bind(m, NONE, value);
    }
    u32 parameter = function.head;
    for (usize slot = top, end = m->top; slot < end; slot++) {
        const Linked *item = &ITEM(m->nodes, parameter);
        if (item->node.tag != VARIABLE) goto leave;
        ITEM(m->bindings, slot).name = item->node.name;
        parameter = item->next;
    }
    result = block(m, function.body);
    m->returning = false;
leave:
    m->top = top;
    return result;
}
static Value eval(Machine *m, u32 index) {
    const Node *node = &ITEM(m->nodes, index).node;
    Binding *found;
    Value value;
    switch (node->tag) {
    case LITERAL: return node->value;
    case VARIABLE:
        found = find(m, node->name);
        return found ? found->value : FAILURE;
    case BINARY:
        value = TRY(eval(m, node->binary.left));
        return apply(node->binary.operator, value, TRY(eval(m, node->binary.right)));
    case CALL:
        value = eval(m, node->pair.head);
        return value.tag == FUNCTION ? call(m, value.function, node->pair.body) : FAILURE;
    case DEFINE:
        bind(m, node->pair.head, TRY(eval(m, node->pair.body)));
        break;
    case ASSIGN:
        value = TRY(eval(m, node->pair.body));
        if (!(found = find(m, node->pair.head))) return FAILURE;
        found->value = value;
        break;
    case BRANCH:
        value = eval(m, node->pair.head);
        if (value.tag != TRUTH) return FAILURE;
        if (value.truth) return block(m, node->pair.body);
        break;
    case REPEAT:
        for (;;) {
            value = eval(m, node->pair.head);
            if (value.tag != TRUTH) return FAILURE;
            if (!value.truth) break;
            value = TRY(block(m, node->pair.body));
            if (m->returning) return value;
        }
        break;
    case LEAVE:
        value = TRY(eval(m, node->operand));
        m->returning = true;
        return value;
    }
    return (Value){NOTHING};
}

static void formula(Text *out, Rng *rng, u32 depth) {
    if (depth == 0 || rng_below(rng, 8) == 0) {
        text_append(out, ELEM(OPERANDS, rng_below(rng, 4)));
        return;
    }
    text_append(out, STR("("));
    formula(out, rng, depth - 1);
    text_append(out, ELEM(OPERATORS, rng_below(rng, 3)));
    formula(out, rng, depth - 1);
    text_append(out, STR(")"));
}
static bool interpret(SpanU8 source, Bindings bindings, f64 *out) {
    Parser parser = {source};
    for (usize i = 0; i < LEN(KEYWORDS); i++) PUSH(parser.names, KEYWORDS[i]);
    advance(&parser);
    u32 program;
    bool ok = list(&parser, 0, &program);
    Machine machine = {VIEW(Nodes, parser.nodes), bindings};
    ok = ok && to_real(block(&machine, program), out);
    free(parser.names.ptr);
    free(parser.nodes.ptr);
    return ok;
}
static u64 run(u32 size) {
    Bindings bindings = NEW(Bindings, 1024);
    Rng rng = {23};
    u64 hash = 0;
    for (u32 round = 0; round < size; round++) {
        Text source = {0};
        text_append(&source, STR("let seed = "));
        text_number(&source, rng_next(&rng));
        text_append(&source, STR(";\nfn formula(a, b) { return "));
        formula(&source, &rng, 4);
        text_append(&source, STR("; }\n"));
        for (usize line = 0; line < LEN(SCRIPT); line++) text_append(&source, SCRIPT[line]);
        f64 result;
        if (!interpret(VIEW(SpanU8, source), bindings, &result)) exit(1);
        hash = mix(hash, (i64)(result * 16));
        free(source.ptr);
    }
    return hash;
}
