#include "codegen/test.h"

#include <math.h>

/* Moves the range from a shifted or masked field to the field beneath. False if it cannot. */
static bool peel(GHashTable *fields, struct test *test)
{
    const struct field *field = test->field, *inner = field->left;

    if (!field->right || !field_is_constant(field->right))
        return false;
    uint32_t k = field->right->value, rest = inner->bits & ~k;
    uint64_t low = test->low, high = test->high;

    if (field->op == BPF_RSH) {
        low <<= k;
        high = ((high + 1) << k) - 1;
    } else if (field->op == BPF_AND && (rest & (rest + 1)) == 0 && rest < (k & -k)) {
        low = (low + rest) & ~(uint64_t)rest;
        high |= rest;
    } else if (field->op == BPF_OR && low == high && (low & k) == k) {
        inner = field_compute(fields, BPF_AND, inner, field_constant(fields, ~k));
        low = high = low & ~k;
    } else {
        return false;
    }
    *test = (struct test){inner, low, high, test->negated};
    return true;
}

enum truth test_simplify(GHashTable *fields, struct test *test)
{
    uint32_t most;

    do {
        const struct field *field = test->field;
        uint32_t least = field_is_constant(field) ? field->value : 0;

        most = field->bits;
        test->high = MIN(test->high, most);
        if (test->low > test->high || test->high < least ||
            (test->low == test->high && test->low & ~most))
            return test->negated ? TRUTH_ALWAYS : TRUTH_NEVER;
        if (test->low <= least && test->high == most)
            return test->negated ? TRUTH_NEVER : TRUTH_ALWAYS;
    } while (peel(fields, test));

    if (test->negated && test->low == 0)
        *test = (struct test){test->field, test->high + 1, most};
    else if (test->negated && test->high == most)
        *test = (struct test){test->field, 0, test->low - 1};
    return TRUTH_DEPENDS;
}

/* Whether `other` has a value whenever `field` has. */
static bool covers(const struct field *field, const struct field *other)
{
    if (field == other)
        return true;
    if (field->op == FIELD_LOAD && other->op == FIELD_LOAD &&
        (!other->left || field->left == other->left) &&
        (uint64_t)field->value + field->size >= (uint64_t)other->value + other->size)
        return true;
    return (field->left && covers(field->left, other)) ||
           (field->right && covers(field->right, other));
}

bool test_implies(const struct test *test, const struct test *other)
{
    if (test_is_presence(other))
        return covers(test->field, other->field);
    if (test->field != other->field)
        return false;
    if (test->negated)
        return other->negated && other->low >= test->low && other->high <= test->high;
    if (other->negated)
        return test->high < other->low || test->low > other->high;
    return test->low >= other->low && test->high <= other->high;
}

/* Header fields in which one value is common, whatever their width. */
static double least_chance(const struct test *test)
{
    static const struct {
        bool past_header; /* the offset is from the IPv4 header's length on */
        uint32_t first, last;
        double chance;
    } common[] = {
        {false, 0, 16, 0.6},  /* Ethernet, IP version, TOS */
        {false, 20, 21, 0.5}, /* fragment bits; IPv6 next header and hop limit */
        {false, 22, 22, 0.1}, /* TTL */
        {false, 23, 23, 0.4}, /* protocol */
        {false, 30, 30, 0.3}, /* the IPv4 destination: the victim */
        {false, 38, 53, 0.1}, /* the IPv6 destination */
        {true, 26, 27, 0.3},  /* TCP header length and flags */
    };
    const struct field *load = field_masked_load(test->field);

    for (size_t i = 0; load && i < G_N_ELEMENTS(common); i++) {
        if ((load->left != NULL) == common[i].past_header && load->value >= common[i].first &&
            load->value + load->size <= common[i].last + (load->size == 4 ? 4 : 1) &&
            !(load->value == 22 && load->size == 4))
            return common[i].chance;
    }
    if (test->field->op == FIELD_LENGTH)
        return test->low == test->high ? 0.02 : 0.3;
    /* Small numbers are flags, counts and well-known ports. */
    return test->low == 0 && test->high < 256 ? 0.2 : test->high < 1024 ? 0.03 : 0;
}

double test_chance(const struct test *test)
{
    double share = ((double)test->high - test->low + 1) / ((double)test->field->bits + 1);

    if (test->low == test->high)
        share = exp2(-__builtin_popcount(test->field->bits));
    /* Real values cluster, so a narrow test passes more often than its width says. */
    share = fmax(fmax(pow(share, 0.75), least_chance(test)), test->popular ? 0.15 : 0);
    return test->negated ? fmax(1 - share, 0.5) : share;
}

bool test_is_protocol(const struct test *test)
{
    enum {
        TYPE = 12,
        NEXT_HEADER = 20,
        PROTOCOL = 23,
        VLAN = 4,
        FRAGMENT_OFFSET = 0x1fff
    };
    const struct field *load = field_masked_load(test->field);

    if (!load || load->left)
        return false;
    if (load != test->field)
        return test->field->bits == FRAGMENT_OFFSET;
    if (load->size == 2)
        return load->value == TYPE || (load->value == TYPE + VLAN && test->low >= 0x800);
    return load->size == 1 && test->low == test->high &&
           (load->value == NEXT_HEADER || load->value == PROTOCOL ||
            load->value == PROTOCOL + VLAN);
}

static guint hash_test(const void *data)
{
    const struct test *test = data;

    return (test->field->id * 31 + test->low) * 31 + test->high;
}

static gboolean equal_tests(const void *one, const void *other)
{
    const struct test *a = one, *b = other;

    return a->field == b->field && a->low == b->low && a->high == b->high;
}

static guint count_of(GHashTable *counts, const void *key)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(counts, key));
}

void tests_mark_popular(GArray *tests)
{
    enum {
        SAMPLE = 50000,
        FEWEST = 3,
        RAREST = 100
    };
    g_autoptr(GHashTable) by_test = g_hash_table_new(hash_test, equal_tests);
    g_autoptr(GHashTable) by_field = g_hash_table_new(NULL, NULL);

    for (guint i = 0; i < MIN(tests->len, SAMPLE); i++) {
        struct test *test = &g_array_index(tests, struct test, i);

        g_hash_table_insert(by_test, test, GUINT_TO_POINTER(count_of(by_test, test) + 1));
        g_hash_table_insert(by_field, (void *)test->field,
                            GUINT_TO_POINTER(count_of(by_field, test->field) + 1));
    }
    for (guint i = 0; i < tests->len; i++) {
        struct test *test = &g_array_index(tests, struct test, i);
        guint count = count_of(by_test, test);

        test->popular = count >= FEWEST && count * RAREST >= count_of(by_field, test->field);
    }
}
