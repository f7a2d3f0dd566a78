#include "common.h"

/* Fields are copied with memcpy, as on any little-endian machine. */
enum { PAGE = 4096, CUSTOMERS = 5000 };
#define NONE 0xffffffffu
static const SpanU8 NAMES[8] = {STR("Ada"), STR("Brunhilde"), STR("Chen"), STR("Dmitri"), STR("Esperanza"), STR("Femi"), STR("Gus"), STR("Hyun-woo")};
static const SpanU8 NOTES[4] = {STR(""), STR("gift"), STR("gift, wrapped"), STR("leave at the door")};
typedef struct { u8 bytes[64]; usize length; } Encoder;
typedef struct { SpanU8 rest; } Decoder;
typedef struct { SpanU8 bytes; usize pages; } Table;
typedef struct { const Table *table; usize page; u16 left; Decoder row; } Scan;
typedef struct { u32 id; u16 region; SpanU8 name; } Customer;
typedef struct { u32 customer; u16 day; u64 quantity, cents; SpanU8 note; } Order;
typedef struct { u16 first, last; } Days;
typedef struct { enum { DURING, AT_LEAST, LACKS_PREFIX } tag; union { Days days; u64 quantity; SpanU8 prefix; }; } Condition;
typedef SPAN_OF(Condition) Conditions;
typedef struct { u32 orders; u64 revenue, largest; SpanU8 buyer; } Totals;

static void put(Encoder *e, const void *bytes, usize count) {
    if (e->length > 64 || count > 64 - e->length) exit(1);
    memcpy(e->bytes + e->length, bytes, count);
    e->length += count;
}
static void put_u16(Encoder *e, u16 value) { put(e, &value, 2); }
static void put_u32(Encoder *e, u32 value) { put(e, &value, 4); }
static void put_varint(Encoder *e, u64 value) {
    for (; value >= 128; value >>= 7) put(e, &(u8){value | 128}, 1);
    put(e, &(u8){value}, 1);
}
static void put_text(Encoder *e, SpanU8 text) {
    put_varint(e, text.len);
    put(e, text.ptr, text.len);
}
static bool take(Decoder *d, usize count, SpanU8 *taken) {
    CHECK(count <= d->rest.len);
    *taken = SLICE(SpanU8, d->rest, 0, count);
    d->rest = SLICE(SpanU8, d->rest, count, d->rest.len);
    return true;
}
static bool get(Decoder *d, void *out, usize count) {
    SpanU8 taken;
    CHECK(take(d, count, &taken));
    memcpy(out, taken.ptr, count);
    return true;
}
static bool get_varint(Decoder *d, u64 *out) {
    u64 value = 0;
    for (u32 group = 0; group < 10; group++) {
        u8 byte;
        CHECK(get(d, &byte, 1));
        value |= (u64)(byte & 127) << 7 * group;
        if (byte < 128) { *out = value; return true; }
    }
    return false;
}
static bool get_text(Decoder *d, SpanU8 *out) {
    u64 length;
    return get_varint(d, &length) && take(d, length, out);
}
static SpanU8 page_of(const Table *t, usize index) { return SLICE(SpanU8, t->bytes, index * PAGE, (index + 1) * PAGE); }
static u16 load_u16(SpanU8 page, usize at) {
    u16 value;
    memcpy(&value, SLICE(SpanU8, page, at, at + 2).ptr, 2);
    return value;
}
static void store_u16(SpanU8 page, usize at, u16 value) { memcpy(SLICE(SpanU8, page, at, at + 2).ptr, &value, 2); }
static void insert(Table *t, SpanU8 row) {
    if (t->pages == 0 || load_u16(page_of(t, t->pages - 1), 2) + row.len > PAGE) store_u16(page_of(t, t->pages++), 2, 4);
    SpanU8 page = page_of(t, t->pages - 1);
    u16 rows = load_u16(page, 0);
    usize at = load_u16(page, 2);
    memcpy(SLICE(SpanU8, page, at, at + row.len).ptr, row.ptr, row.len);
    store_u16(page, 0, rows + 1);
    store_u16(page, 2, at + row.len);
}
static bool advance(Scan *s) {
    while (s->left == 0) {
        if (s->page == s->table->pages) return false;
        s->row = (Decoder){page_of(s->table, s->page++)};
        SpanU8 skipped;
        if (!get(&s->row, &s->left, 2) || !take(&s->row, 2, &skipped)) exit(1);
    }
    s->left--;
    return true;
}
static bool read_customer(Decoder *row, Customer *c) { return get(row, &c->id, 4) && get(row, &c->region, 2) && get_text(row, &c->name); }
static bool read_order(Decoder *row, Order *o) {
    return get(row, &o->customer, 4) && get(row, &o->day, 2) && get_varint(row, &o->quantity) && get_varint(row, &o->cents) && get_text(row, &o->note);
}
static bool satisfies(const Order *o, Conditions conditions) {
    for (usize i = 0; i < conditions.len; i++) {
        const Condition *c = &ITEM(conditions, i);
        switch (c->tag) {
        case DURING: CHECK(o->day >= c->days.first && o->day <= c->days.last); break;
        case AT_LEAST: CHECK(o->quantity >= c->quantity); break;
        case LACKS_PREFIX: CHECK(o->note.len < c->prefix.len || memcmp(o->note.ptr, c->prefix.ptr, c->prefix.len)); break;
        }
    }
    return true;
}

#define INDEX(V, name, N) \
    typedef struct { u32 key, next; V value; } V##Link; \
    typedef struct { u32 heads[N]; LIST_OF(V##Link) links; } V##Index; \
    static usize name##_bucket(u32 key) { return (key * 2654435761u >> 16) % N; } \
    static u32 name##_find(const V##Index *index, u32 key) { \
        u32 at = ELEM(index->heads, name##_bucket(key)); \
        while (at != NONE && ITEM(index->links, at).key != key) at = ITEM(index->links, at).next; \
        return at; \
    } \
    static u32 name##_add(V##Index *index, u32 key, V value) { \
        u32 at = index->links.len; \
        PUSH(index->links, (V##Link){key, ELEM(index->heads, name##_bucket(key)), value}); \
        return ELEM(index->heads, name##_bucket(key)) = at; \
    }
INDEX(Customer, customer, 8192)
INDEX(Totals, totals, 1024)

static u64 query(const Table *customers, const Table *orders, Conditions conditions) {
    CustomerIndex by_id;
    TotalsIndex groups;
    memset(by_id.heads, 0xff, sizeof by_id.heads);
    memset(&by_id.links, 0, sizeof by_id.links);
    memset(groups.heads, 0xff, sizeof groups.heads);
    memset(&groups.links, 0, sizeof groups.links);
    for (Scan build = {customers}; advance(&build);) {
        Customer customer;
        if (!read_customer(&build.row, &customer)) exit(1);
        customer_add(&by_id, customer.id, customer);
    }
    for (Scan probe = {orders}; advance(&probe);) {
        Order order;
        if (!read_order(&probe.row, &order)) exit(1);
        if (!satisfies(&order, conditions)) continue;
        u32 joined = customer_find(&by_id, order.customer);
        if (joined == NONE) continue;
        const Customer *customer = &ITEM(by_id.links, joined).value;
        u32 key = customer->region * 12 + order.day / 31, group = totals_find(&groups, key);
        if (group == NONE) group = totals_add(&groups, key, (Totals){0});
        Totals *totals = &ITEM(groups.links, group).value;
        u64 amount = order.quantity * order.cents;
        totals->orders++;
        totals->revenue += amount;
        if (amount > totals->largest) {
            totals->largest = amount;
            totals->buyer = customer->name;
        }
    }
    u64 hash = 0;
    for (usize i = 0; i < groups.links.len; i++) {
        TotalsLink row = ITEM(groups.links, i);
        hash = mix(mix(mix(hash, row.key), row.value.revenue / row.value.orders), row.value.buyer.len);
    }
    free(groups.links.ptr);
    free(by_id.links.ptr);
    return hash;
}
static u64 run(u32 size) {
    Table customers = {NEW(SpanU8, 32 * PAGE)}, orders = {NEW(SpanU8, 600 * PAGE)};
    Rng rng = {47};
    for (u32 i = 0; i < CUSTOMERS; i++) {
        Encoder row = {0};
        put_u32(&row, 1000 + 7 * i);
        put_u16(&row, rng_below(&rng, 50));
        put_text(&row, ELEM(NAMES, rng_below(&rng, 8)));
        insert(&customers, (SpanU8){row.bytes, row.length});
    }
    for (int i = 0; i < 100000; i++) {
        Encoder row = {0};
        put_u32(&row, 1000 + 7 * rng_below(&rng, CUSTOMERS + 500));
        put_u16(&row, rng_below(&rng, 365));
        put_varint(&row, 1 + rng_below(&rng, 150));
        put_varint(&row, rng_below(&rng, 50000));
        put_text(&row, ELEM(NOTES, rng_below(&rng, 4)));
        insert(&orders, (SpanU8){row.bytes, row.length});
    }
    u64 hash = 0;
    for (u32 round = 0; round < size; round++) {
        u16 first = rng_below(&rng, 120);
        Condition conditions[3] = {{DURING, .days = {first, first + 240}}};
        conditions[1] = (Condition){AT_LEAST, .quantity = rng_below(&rng, 40)};
        conditions[2] = (Condition){LACKS_PREFIX, .prefix = ELEM(NOTES, 1 + rng_below(&rng, 3))};
        hash = mix(hash, query(&customers, &orders, (Conditions){conditions, 1 + rng_below(&rng, 3)}));
    }
    return hash;
}
