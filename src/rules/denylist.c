#include "rules/denylist.h"

typedef unsigned __int128 u128;

#define AT(list, i) (&g_array_index(list, struct address_range, i))
#define IPV6(high) ((u128)(high) << 64)

struct share {
    uint8_t length;
    uint16_t per_mille;
};

/* The first length takes what the others leave. */
static const struct share shares[2][2][21] = {
    {{{32, 400}, {24, 300}, {22, 40}, {23, 40}, {31, 40}, {30, 30}, {29, 30},
      {28, 25},  {20, 12},  {16, 2},  {27, 20}, {26, 15}, {25, 15}, {21, 15},
      {19, 7},   {18, 4},   {17, 2},  {15, 1},  {14, 1},  {13, 1}},
     {{24, 875}, {16, 125}}},
    {{{128, 300}, {64, 250}, {48, 200}, {32, 50}, {56, 50}, {44, 30}, {40, 25},
      {36, 15},   {29, 15},  {60, 10},  {52, 10}, {47, 10}, {46, 10}, {45, 5},
      {42, 5},    {34, 4},   {33, 4},   {96, 3},  {112, 2}, {124, 2}},
     {{48, 875}, {32, 125}}},
};

static const struct space {
    u128 first, last; /* global unicast */
    u128 lab;         /* the start of the range set aside for benchmarks */
    u128 block;       /* generated lists leave two such blocks free there */
} spaces[2] = {
    {0x01000000, 0xdfffffff, 0xc6120000, 256},
    {IPV6(0x2000000000000000), IPV6(0x4000000000000000) - 1, IPV6(0x2001000200000000),
     (u128)1 << 80},
};

static u128 host_mask(unsigned host_bits)
{
    return host_bits ? ~(u128)0 >> (128 - host_bits) : 0;
}

static struct address_range single(uint8_t bits, u128 address)
{
    return (struct address_range){address, address, bits};
}

/* From 0 to `most`, both included. */
static u128 random_upto(GRand *rand, u128 most)
{
    u128 value = 0;

    for (int words = most >> 32 ? 4 : 2; words > 0; words--)
        value = value << 32 | g_rand_int(rand);
    return most + 1 ? value % (most + 1) : value;
}

/* The length of each prefix, shuffled. Short prefixes are capped, or they would fill the space. */
static GByteArray *draw_lengths(const struct share *table, size_t count, GRand *rand)
{
    GByteArray *lengths = g_byte_array_sized_new(count);

    for (const struct share *share = table; share->length && lengths->len < count; share++)
        g_byte_array_append(lengths, &share->length, 1);
    size_t left = count - lengths->len;

    for (const struct share *share = table + 1; share->length; share++) {
        size_t cap = ((size_t)1 << MIN(share->length, 32)) / 48;

        for (size_t n = MIN(left * share->per_mille / 1000, cap); n > 0; n--)
            g_byte_array_append(lengths, &share->length, 1);
    }
    while (lengths->len < count)
        g_byte_array_append(lengths, &table->length, 1);
    for (size_t i = count; i > 1; i--) {
        size_t other = g_rand_int_range(rand, 0, i);
        uint8_t length = lengths->data[other];

        lengths->data[other] = lengths->data[i - 1];
        lengths->data[i - 1] = length;
    }
    return lengths;
}

/* Prefixes are laid out upwards with random gaps, which keeps them disjoint without a search. */
GArray *denylist_generate(uint8_t bits, enum denylist_lengths lengths, size_t count, uint32_t seed)
{
    const struct space *space = &spaces[bits == 128];
    g_autoptr(GRand) rand = g_rand_new_with_seed(seed);
    g_autoptr(GByteArray) drawn = draw_lengths(shares[bits == 128][lengths], count, rand);
    GArray *list = g_array_sized_new(false, false, sizeof(struct address_range), count);
    u128 next = space->first, lab_end = space->lab + 2 * space->block;
    u128 reserved = (u128)1 << (bits - 8); /* for the step over the lab's blocks */

    for (size_t i = 0; i < count; i++)
        reserved += 2 * (host_mask(bits - drawn->data[i]) + 1); /* alignment may double each */
    for (size_t i = 0; i < count; i++) {
        u128 mask = host_mask(bits - drawn->data[i]);
        u128 slack = space->last - next > reserved ? space->last - next - reserved : 0;
        u128 first = (next + random_upto(rand, slack / (count - i + 1) * 2) + mask) & ~mask;

        if (first < lab_end && first + mask >= space->lab)
            first = (lab_end + mask) & ~mask;
        g_array_append_vals(list, &(struct address_range){first, first + mask, bits}, 1);
        next = first + mask + 1;
        reserved -= 2 * (mask + 1);
    }
    return list;
}

static int compare_ranges(const void *left, const void *right)
{
    const struct address_range *a = left, *b = right;

    return a->bits != b->bits ? a->bits - b->bits : (a->first > b->first) - (a->first < b->first);
}

GArray *denylist_from_ranges(const GArray *ranges, GError **error)
{
    g_autoptr(GArray) sorted = g_array_copy((GArray *)ranges);
    g_autoptr(GArray) list = g_array_new(false, false, sizeof(struct address_range));

    g_array_sort(sorted, compare_ranges);
    for (guint i = 0; i < sorted->len;) {
        struct address_range merged = *AT(sorted, i);

        for (; i < sorted->len && AT(sorted, i)->bits == merged.bits &&
               AT(sorted, i)->first <= merged.last;
             i++)
            merged.last = MAX(merged.last, AT(sorted, i)->last);
        address_range_split(&merged, list);
        if (list->len > DENYLIST_MAX) {
            error_set(error, STATUS_USAGE, "the list has more than %d prefixes; shorten it",
                      DENYLIST_MAX);
            return NULL;
        }
    }
    return g_steal_pointer(&list);
}

/* The index of the first prefix that ends at or after the address. */
static guint search(const GArray *list, uint8_t bits, u128 address)
{
    guint low = 0, high = list->len;

    while (low < high) {
        guint middle = low + (high - low) / 2;
        const struct address_range *prefix = AT(list, middle);

        if (prefix->bits < bits || (prefix->bits == bits && prefix->last < address))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool denylist_overlaps(const GArray *list, const struct address_range *range)
{
    guint i = search(list, range->bits, range->first);

    return i < list->len && AT(list, i)->bits == range->bits && AT(list, i)->first <= range->last;
}

size_t denylist_count(const GArray *list, uint8_t bits)
{
    guint ipv4 = search(list, 128, 0);

    return bits == 32 ? ipv4 : list->len - ipv4;
}

/* The addresses between prefix `i` and its neighbour below or above. False if there are none. */
static bool gap_beside(const GArray *list, guint i, bool above, struct address_range *gap)
{
    const struct address_range *prefix = AT(list, i);
    guint other = above ? i + 1 : i - 1;
    bool outermost = other >= list->len || AT(list, other)->bits != prefix->bits;

    *gap = (struct address_range){prefix->last + 1, prefix->first - 1, prefix->bits};
    if (above) {
        gap->last = outermost ? host_mask(prefix->bits) : AT(list, other)->first - 1;
        return gap->last != prefix->last;
    }
    gap->first = outermost ? 0 : AT(list, other)->last + 1;
    return gap->first != prefix->first;
}

struct address_range denylist_draw(const GArray *list, bool hit, GRand *rand)
{
    guint i = g_rand_int_range(rand, 0, list->len);
    struct address_range from = *AT(list, i);

    while (!hit && !gap_beside(list, i, g_rand_boolean(rand), &from))
        i = g_rand_int_range(rand, 0, list->len);
    return single(from.bits, from.first + random_upto(rand, from.last - from.first));
}

/* The first unicast address from `start` on that is not listed. */
static bool free_from(const GArray *list, uint8_t bits, u128 start, struct address_range *found)
{
    u128 last = spaces[bits == 128].last;

    while (start <= last) {
        *found = single(bits, start);
        if (bits == 32 && start >> 24 == 127)
            start = 0x80000000;
        else if (denylist_overlaps(list, found))
            start = MIN(AT(list, search(list, bits, start))->last, last) + 1;
        else
            return true;
    }
    return false;
}

static bool endpoints_from(const GArray *list, uint8_t bits, u128 start,
                           struct denylist_endpoints *ends)
{
    return free_from(list, bits, start + 1, &ends->sender) &&
           free_from(list, bits, ends->sender.first + 1, &ends->allowed) &&
           (free_from(list, bits, ends->allowed.first + spaces[bits == 128].block, &ends->denied) ||
            free_from(list, bits, ends->allowed.first + 1, &ends->denied));
}

bool denylist_endpoints(const GArray *list, uint8_t bits, struct denylist_endpoints *endpoints)
{
    const struct space *space = &spaces[bits == 128];

    return endpoints_from(list, bits, space->lab, endpoints) ||
           endpoints_from(list, bits, space->first, endpoints);
}

GArray *denylist_deny(const GArray *list, const struct denylist_endpoints *endpoints)
{
    struct address_range entry = endpoints->denied;
    u128 mask = host_mask(entry.bits);

    for (guint i = 0; i < list->len; i++) {
        if (AT(list, i)->bits == entry.bits)
            mask = MIN(mask, AT(list, i)->last - AT(list, i)->first);
    }
    struct address_range wide = {entry.first & ~mask, entry.first | mask, entry.bits};

    if (wide.first > endpoints->allowed.first && !denylist_overlaps(list, &wide))
        entry = wide;
    return g_array_insert_val(g_array_copy((GArray *)list), search(list, entry.bits, entry.first),
                              entry);
}

void denylist_bytes(const struct address_range *range, uint8_t *bytes)
{
    for (int i = 0; i < range->bits / 8; i++)
        bytes[i] = range->first >> (range->bits - 8 - 8 * i);
}
