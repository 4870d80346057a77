#include "rules/denylist.h"
#include "support/test.h"

#define AT(list, i) (&g_array_index(list, struct address_range, i))

static GArray *list_of(const char *name, const char *text)
{
    GError *error = NULL;
    g_autoptr(GArray) ranges = address_list_read(scratch_file(name, text, -1), &error);

    assert_no_error(error);
    return denylist_from_ranges(ranges, NULL);
}

static void assert_text(const struct address_range *range, const char *wanted)
{
    g_autofree char *text = address_range_text(range);

    assert_string_equal(text, wanted);
}

/* Also asserts that the list is disjoint prefixes in order. */
static int count_lengths(const GArray *list)
{
    bool seen[129] = {0};
    int count = 0;

    for (guint i = 0; i < list->len; i++) {
        int length = address_prefix_length(AT(list, i));

        assert_true(length >= 0);
        assert_true(i == 0 || AT(list, i - 1)->last < AT(list, i)->first);
        count += !seen[length];
        seen[length] = true;
    }
    return count;
}

static void check_generated(uint8_t bits, enum denylist_lengths lengths, size_t count)
{
    g_autoptr(GArray) list = denylist_generate(bits, lengths, count, count);
    int wanted = MIN(count, lengths == DENYLIST_TWO ? 2 : 20);
    struct denylist_endpoints ends;

    assert_int_equal(denylist_count(list, bits), count);
    assert_int_equal(count_lengths(list), wanted);
    assert_true(AT(list, count - 1)->last >> (bits - 8) < 224);
    assert_true(denylist_endpoints(list, bits, &ends));
    assert_text(&ends.allowed, bits == 32 ? "198.18.0.2" : "2001:2::2");
    assert_text(&ends.denied, bits == 32 ? "198.18.1.2" : "2001:2:1::2");

    g_autoptr(GArray) more = denylist_deny(list, &ends);

    assert_int_equal(more->len, count + 1);
    assert_int_equal(count_lengths(more), wanted);
    assert_true(denylist_overlaps(more, &ends.denied));
    assert_false(denylist_overlaps(more, &ends.allowed) || denylist_overlaps(more, &ends.sender));
}

static void generated_lists_are_disjoint_and_leave_the_lab_out(void **state)
{
    for (size_t count = 1; count <= 100000; count *= 10) {
        for (int bits = 32; bits <= 128; bits *= 4) {
            check_generated(bits, DENYLIST_SPREAD, count);
            check_generated(bits, DENYLIST_TWO, count);
        }
    }
    check_generated(32, DENYLIST_SPREAD, DENYLIST_MAX);
    check_generated(32, DENYLIST_TWO, DENYLIST_MAX);
}

static void the_seed_decides_the_list(void **state)
{
    g_autoptr(GArray) one = denylist_generate(32, DENYLIST_SPREAD, 100, 1);
    g_autoptr(GArray) same = denylist_generate(32, DENYLIST_SPREAD, 100, 1);
    g_autoptr(GArray) other = denylist_generate(32, DENYLIST_SPREAD, 100, 2);

    assert_true(AT(one, 50)->first == AT(same, 50)->first);
    assert_true(AT(one, 50)->first != AT(other, 50)->first);
}

static void overlaps_merge_and_ranges_split(void **state)
{
    g_autoptr(GArray) list =
        list_of("overlaps", "::/0\n10.1.0.0/16\n10.0.0.0/8\n2001:db8::1\n10.0.0.0/8\n"
                            "9.0.0.1-9.0.0.2\n9.0.0.2-9.0.0.3\n");
    const char *wanted[] = {"9.0.0.1", "9.0.0.2/31", "10.0.0.0/8", "::/0"};

    assert_int_equal(list->len, G_N_ELEMENTS(wanted));
    for (guint i = 0; i < list->len; i++)
        assert_text(AT(list, i), wanted[i]);
    assert_int_equal(denylist_count(list, 128), 1);
}

static void draws_hit_or_miss_as_asked(void **state)
{
    g_autoptr(GArray) list =
        list_of("edges", "0.0.0.0/8\n1.0.0.0/8\n2.0.0.1\n9.0.0.0/30\n255.255.255.255\n::/0\n");
    g_autoptr(GRand) rand = g_rand_new_with_seed(1);

    for (int i = 0; i < 10000; i++) {
        struct address_range address = denylist_draw(list, i % 2, rand);
        bool listed = false;

        for (guint k = 0; k < list->len; k++)
            listed |= AT(list, k)->bits == address.bits && AT(list, k)->first <= address.first &&
                      address.first <= AT(list, k)->last;
        assert_int_equal(listed, i % 2);
        assert_int_equal(denylist_overlaps(list, &address), listed);
    }
}

static void endpoints_avoid_the_list(void **state)
{
    g_autoptr(GArray) most =
        list_of("most", "0.0.0.0-126.255.255.255\n128.0.0.3-255.255.255.255\n::/0\n");
    struct denylist_endpoints ends;

    assert_false(denylist_endpoints(most, 128, &ends));
    assert_true(denylist_endpoints(most, 32, &ends));
    assert_text(&ends.sender, "128.0.0.0");
    assert_text(&ends.allowed, "128.0.0.1");
    assert_text(&ends.denied, "128.0.0.2");

    g_autoptr(GArray) more = denylist_deny(most, &ends);

    assert_true(denylist_overlaps(more, &ends.denied));
    assert_false(denylist_overlaps(more, &ends.allowed));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(generated_lists_are_disjoint_and_leave_the_lab_out),
        cmocka_unit_test(the_seed_decides_the_list),
        cmocka_unit_test(overlaps_merge_and_ranges_split),
        cmocka_unit_test(draws_hit_or_miss_as_asked),
        cmocka_unit_test(endpoints_avoid_the_list),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
