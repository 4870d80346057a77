#include "codegen/split.h"

#include <math.h>
#include <stdlib.h>

#include "codegen/test.h"

enum {
    FIELDS_TRIED = 6,
    SHAPES_TRIED = 8,
    TABLE_FROM = 32,        /* items with one test left */
    DEEP_TABLE_FROM = 1024, /* items with several: below this, code is faster and small enough */
};

/* One item's test on the field in question. */
struct member {
    uint32_t low, high, item;
    float worth;
};

struct tally {
    const struct field *field;
    double score;
};

static struct test *find_test(const struct lead *item, const struct field *field)
{
    for (uint32_t i = 0; i < item->count; i++) {
        struct test *test = &item->tests[i];

        if (test->field == field && !test->negated && !test_is_presence(test))
            return test;
    }
    return NULL;
}

/* An item is best found by its rarest test: then few packets get as far as its others. Tests of the
 * protocol come before that, since they spare a packet the switches of other protocols. */
static double worth(const struct lead *item, const struct test *test)
{
    double rarest = 1;

    if (test_is_protocol(test) || item->count == 1)
        return 1;
    for (uint32_t i = 0; i < item->count; i++)
        rarest = fmin(rarest, test_chance(&item->tests[i]));
    return test_chance(test) <= fmax(2 * rarest, 0.005) ? 0.7 : 0;
}

static int compare_tallies(const void *one, const void *other)
{
    const struct tally *a = one, *b = other;

    return a->score != b->score ? (a->score < b->score ? 1 : -1)
                                : (int)a->field->id - (int)b->field->id;
}

/* The fields that the items test, the most promising first. A sample of many items is enough. */
static GArray *rank_fields(const struct lead *items, size_t count)
{
    enum {
        SAMPLE = 4096
    };
    g_autoptr(GHashTable) places = g_hash_table_new(NULL, NULL);
    GArray *tallies = g_array_new(false, false, sizeof(struct tally));

    for (size_t i = 0; i < count; i += count / SAMPLE | 1) {
        for (uint32_t j = 0; j < items[i].count; j++) {
            const struct test *test = &items[i].tests[j];
            guint place = GPOINTER_TO_UINT(g_hash_table_lookup(places, test->field));

            if (test->negated || test_is_presence(test))
                continue;
            if (!place) {
                place = g_array_append_vals(tallies, &(struct tally){test->field}, 1)->len;
                g_hash_table_insert(places, (void *)test->field, GUINT_TO_POINTER(place));
            }
            g_array_index(tallies, struct tally, place - 1).score += worth(&items[i], test);
        }
    }
    g_array_sort(tallies, compare_tallies);
    return tallies;
}

static int compare_members(const void *one, const void *other)
{
    const struct member *a = one, *b = other;

    if (a->high != b->high)
        return a->high < b->high ? -1 : 1;
    if (a->low != b->low)
        return a->low < b->low ? -1 : 1;
    return (int)a->item - (int)b->item;
}

/* How many of the first `count` members end below `low`. */
static guint count_below(const struct member *members, guint count, uint32_t low)
{
    guint below = 0;

    while (below < count) {
        guint middle = below + (count - below) / 2;

        if (members[middle].high < low)
            below = middle + 1;
        else
            count = middle;
    }
    return below;
}

/* The items of most worth whose ranges on the field are equal or disjoint, in descending order.
 * This is weighted interval scheduling. With `whole`, tests of no worth count too. */
static GArray *find_layer(const struct lead *items, size_t count, const struct field *field,
                          bool whole, double *score)
{
    g_autoptr(GArray) all = g_array_new(false, false, sizeof(struct member));
    GArray *layer = g_array_new(false, false, sizeof(struct member));

    for (size_t i = 0; i < count; i++) {
        const struct test *test = find_test(&items[i], field);

        float gain = test ? (float)worth(&items[i], test) : 0;

        if (test && (gain > 0 || whole))
            g_array_append_vals(all, &(struct member){test->low, test->high, i, fmaxf(gain, 0.1F)},
                                1);
    }
    g_array_sort(all, compare_members);

    const struct member *members = (struct member *)all->data;
    g_autofree double *best = g_new0(double, all->len + 1);
    g_autofree guint *starts = g_new(guint, all->len + 1); /* of the run of equal ranges */

    double run = 0;

    for (guint i = 0; i < all->len; i++) {
        bool same =
            i && members[i].low == members[i - 1].low && members[i].high == members[i - 1].high;

        starts[i] = same ? starts[i - 1] : i;
        run = (same ? run : 0) + members[i].worth;
        best[i + 1] = fmax(best[i], best[count_below(members, i, members[i].low)] + run);
    }
    for (guint end = all->len; end > 0;) {
        if (best[end] == best[end - 1]) {
            end--;
            continue;
        }
        for (guint i = end; i-- > starts[end - 1];)
            g_array_append_val(layer, members[i]);
        end = count_below(members, end, members[end - 1].low);
    }
    *score = best[all->len];
    return layer;
}

/* Puts the chosen items first, in the order given. */
static void move_forward(struct lead *items, size_t count, const GArray *chosen)
{
    g_autofree struct lead *old = g_memdup2(items, count * sizeof(*items));
    size_t next = 0;

    for (guint i = 0; i < chosen->len; i++) {
        struct lead *item = &old[g_array_index(chosen, uint32_t, i)];

        items[next++] = *item;
        item->tests = NULL;
    }
    for (size_t i = 0; i < count; i++) {
        if (old[i].tests)
            items[next++] = old[i];
    }
}

static struct split make_switch(struct lead *items, size_t count, const struct field *field,
                                const GArray *layer)
{
    g_autoptr(GArray) chosen = g_array_new(false, false, sizeof(uint32_t));
    struct split split = {{field}, layer->len, g_array_new(false, false, sizeof(struct branch))};
    struct branch *last = NULL;

    for (guint i = layer->len; i-- > 0;)
        g_array_append_val(chosen, g_array_index(layer, struct member, i).item);
    move_forward(items, count, chosen);
    for (size_t i = 0; i < split.taken; i++) {
        struct test *test = find_test(&items[i], field);

        if (!last || last->test.low != test->low) {
            g_array_append_vals(split.branches, &(struct branch){*test, &items[i]}, 1);
            last = &g_array_index(split.branches, struct branch, split.branches->len - 1);
        }
        last->count++;
        *test = items[i].tests[--items[i].count];
    }
    return split;
}

/* An item fits a table if it tests just the table's first few fields, all but the last for
 * equality. */
static bool make_row(const struct lead *item, const struct field *const *fields,
                     struct table_row *row)
{
    *row = (struct table_row){.value = item->rank};
    for (; row->depth < item->count; row->depth++) {
        const struct test *test =
            row->depth < TABLE_KEYS ? find_test(item, fields[row->depth]) : NULL;

        if (!test || (test->low != test->high && row->depth + 1 < item->count))
            return false;
        row->keys[row->depth] = test->low;
        row->last = test->high;
    }
    return true;
}

static size_t count_rows(const struct lead *items, size_t count, const struct field *const *fields)
{
    struct table_row row;
    size_t rows = 0;

    for (size_t i = 0; i < count; i++)
        rows += make_row(&items[i], fields, &row);
    return rows;
}

/* Equalities first, then in the packet's order: an address's words come out from the top. */
static int compare_for_shape(const void *one, const void *other)
{
    const struct test *a = one, *b = other;

    if ((a->low == a->high) != (b->low == b->high))
        return a->low == a->high ? -1 : 1;
    if (a->field->value != b->field->value)
        return a->field->value < b->field->value ? -1 : 1;
    return (int)a->field->id - (int)b->field->id;
}

/* Looks for the run of fields, from the one in split->fields[0], that fits the most items. */
static size_t find_deep_shape(const struct lead *items, size_t count, struct split *split)
{
    size_t most = 0, longest = 0;

    for (size_t i = 0; i < count; i++) {
        if (items[i].count > items[longest].count && items[i].count <= TABLE_KEYS)
            longest = i;
    }
    for (size_t tried = 0; tried < SHAPES_TRIED && most < count; tried++) {
        const struct lead *model = &items[tried ? count * tried / SHAPES_TRIED : longest];
        struct split shape = {{split->fields[0]}};

        qsort(model->tests, model->count, sizeof(struct test), compare_for_shape);
        for (uint32_t i = 0, depth = 1; i < model->count && depth < TABLE_KEYS; i++) {
            const struct field *field = model->tests[i].field;

            if (field != shape.fields[0] && find_test(model, field) == &model->tests[i])
                shape.fields[depth++] = field;
        }
        size_t rows = count_rows(items, count, shape.fields);

        if (rows > most) {
            most = rows;
            *split = shape;
        }
    }
    return most;
}

/* Takes none if too few items fit. */
static struct split make_table(struct lead *items, size_t count, const struct field *field)
{
    struct split split = {{field}}, deep = split;
    size_t shallow = count_rows(items, count, split.fields);
    const struct test *first = NULL;

    for (size_t i = 0; i < count && !first; i++)
        first = find_test(&items[i], field);
    /* A common test, such as that of the protocol, is cheaper in code, ahead of the table. */
    if (count - shallow >= DEEP_TABLE_FROM && first && test_chance(first) < 0.01 &&
        find_deep_shape(items, count, &deep) >= shallow + DEEP_TABLE_FROM)
        split = deep;
    else if (shallow < TABLE_FROM)
        return split;

    g_autoptr(GArray) chosen = g_array_new(false, false, sizeof(uint32_t));
    struct table_row row;

    split.rows = g_array_new(false, false, sizeof(row));
    for (uint32_t i = 0; i < count; i++) {
        if (make_row(&items[i], split.fields, &row)) {
            g_array_append_val(split.rows, row);
            g_array_append_val(chosen, i);
        }
    }
    split.taken = chosen->len;
    move_forward(items, count, chosen);
    return split;
}

/* The field of a test that every item makes, or NULL. */
static const struct field *find_shared(const struct lead *items, size_t count)
{
    for (uint32_t j = 0; j < items[0].count; j++) {
        const struct test *model = &items[0].tests[j], *test = model;

        for (size_t i = 0; test && i < count; i++) {
            test = find_test(&items[i], model->field);
            test = test && test->low == model->low && test->high == model->high ? test : NULL;
        }
        if (test)
            return model->field;
    }
    return NULL;
}

struct split split_choose(struct lead *items, size_t count)
{
    const struct field *field = find_shared(items, count);
    double highest = 0;
    g_autoptr(GArray) best = field ? find_layer(items, count, field, true, &highest) : NULL;

    if (best)
        return make_switch(items, count, field, best);
    g_autoptr(GArray) tallies = rank_fields(items, count);

    if (tallies->len && count >= TABLE_FROM) {
        struct split table =
            make_table(items, count, g_array_index(tallies, struct tally, 0).field);

        if (table.taken)
            return table;
    }
    for (guint i = 0; i < MIN(tallies->len, FIELDS_TRIED); i++) {
        const struct field *candidate = g_array_index(tallies, struct tally, i).field;
        double score;
        g_autoptr(GArray) layer = find_layer(items, count, candidate, false, &score);

        if (layer->len >= 2 && score > highest) {
            g_clear_pointer(&best, g_array_unref);
            best = g_steal_pointer(&layer);
            field = candidate;
            highest = score;
        }
    }
    return best ? make_switch(items, count, field, best) : (struct split){0};
}

void split_clear(struct split *split)
{
    g_clear_pointer(&split->branches, g_array_unref);
    g_clear_pointer(&split->rows, g_array_unref);
}
