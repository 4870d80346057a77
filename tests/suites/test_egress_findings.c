#include <string.h>

#include "suites/egress_case.h"
#include "support/test.h"

/* Rounds drift together, and each case has a little noise of its own. */
static void add(json_t *result, const char *name, const char *metric, double value)
{
    json_t *item = strcmp(name, EGRESS_SPARE) ? result_find_case(result, name) : NULL;
    g_autoptr(GRand) rand = g_rand_new_with_seed(g_str_hash(name));

    if (!item)
        item = result_add_case(result, name);
    for (int round = 0; round < 40; round++)
        result_add_sample(item, metric, value + round % 5 - 2 + g_rand_double_range(rand, -.1, .1));
}

static json_t *conclude(double lab_step)
{
    g_autoptr(json_t) spares = result_new("egress", "spares");
    json_t *result = result_new("egress", "test");

    for (int i = 0; i < 8; i++)
        add(spares, EGRESS_SPARE, "latency_ns", 5000 + i * lab_step);
    add(result, EGRESS_BASELINE, "latency_ns", 5000);
    add(result, "tc-indexed/9", "latency_ns", 5010);
    add(result, "ipset/9", "latency_ns", 5300);
    add(result, "tc-indexed/9", "lookup_ns", 50);
    add(result, "tc-lpm/9", "lookup_ns", 400);
    add(result, "tc-hash/9", "lookup_ns", 200);
    result_skip_case(result_add_case(result, "iptables/9"), "late");
    egress_conclude(result, spares, 9);
    return result;
}

static bool resolved(const json_t *result, const char *name)
{
    return json_is_true(
        json_object_get(result_find_finding(result, "filter_ns", name), "resolved"));
}

static void an_effect_within_the_spread_of_labs_is_not_resolved(void **state)
{
    g_autoptr(json_t) equal = conclude(0);
    g_autoptr(json_t) unequal = conclude(4);

    assert_true(resolved(equal, "tc-indexed/9"));
    assert_false(resolved(unequal, "tc-indexed/9"));
    assert_true(resolved(unequal, "ipset/9"));
    assert_float_equal(result_estimate(result_find_finding(unequal, "filter_ns", "ipset/9")).value,
                       300, 0.1);
    assert_null(result_find_finding(unequal, "filter_ns", "iptables/9"));
}

static void the_summary_compares_with_the_better_map_and_with_ipset(void **state)
{
    g_autoptr(json_t) result = conclude(0);
    g_autofree char *text = json_dumps(json_object_get(result, "summary"), 0);

    assert_non_null(strstr(text, "against tc-hash/9"));
    assert_non_null(strstr(text, "4.0 times faster"));
    assert_non_null(strstr(text, "time per packet 290.0 ns less"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_effect_within_the_spread_of_labs_is_not_resolved),
        cmocka_unit_test(the_summary_compares_with_the_better_map_and_with_ipset),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
