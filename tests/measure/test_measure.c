#include <math.h>
#include <string.h>

#include "measure/measure.h"
#include "measure/noise.h"
#include "support/test.h"

enum {
    CASES = 3
};

/* Stands in for a benchmark: the sample is the number of its round. */
struct fake {
    json_t *result;
    GPtrArray *cases;
    GString *order;
    unsigned taken[CASES];
    size_t stop_at; /* the call that is interrupted; 0 for none */
    size_t fail_at; /* the call that ends its own case */
};

static bool take(void *data, size_t index, struct sample *sample, GError **error)
{
    struct fake *fake = data;

    g_string_append_c(fake->order, (char)('a' + index));
    if (fake->order->len == fake->stop_at)
        return error_set(error, STATUS_INTERRUPTED, "interrupted");
    if (fake->order->len == fake->fail_at)
        result_fail_case(fake->cases->pdata[index], "broke");
    if (fake->taken[index] % 2)
        sample_put(sample, "odd", 1);
    sample_put(sample, "round", fake->taken[index]++);
    return true;
}

static bool always_tight(void *data)
{
    return true;
}

static int set_up(void **state)
{
    struct fake *fake = *state = g_new0(struct fake, 1);

    *fake = (struct fake){result_new("fake", ""), g_ptr_array_new(), g_string_new(NULL)};
    for (int i = 0; i < CASES; i++)
        g_ptr_array_add(fake->cases, result_add_case(fake->result, (char[]){(char)('a' + i), 0}));
    return 0;
}

static int tear_down(void **state)
{
    struct fake *fake = *state;

    json_decref(fake->result);
    g_ptr_array_unref(fake->cases);
    g_string_free(fake->order, true);
    g_free(fake);
    return 0;
}

static bool run(struct fake *fake, struct measure_budget budget, bool (*tight)(void *),
                GError **error)
{
    return measure_run(
        &(struct measure_plan){budget, 12, fake->result, fake->cases, fake, take, tight}, error);
}

static void assert_stopped(const struct fake *fake, const char *why, int rounds)
{
    assert_string_equal(json_get_text(fake->result, "stopped"), why);
    assert_int_equal(json_get_number(fake->result, "rounds"), rounds);
    for (int i = 0; i < CASES; i++) {
        g_autoptr(GArray) series = result_series(fake->cases->pdata[i], "round");

        assert_int_equal(series->len, result_case_ok(fake->cases->pdata[i]) ? rounds : 0);
    }
}

static void rounds_are_shuffled_by_the_seed(void **state)
{
    struct fake *fake = *state;

    assert_true(run(fake, (struct measure_budget){0, 60, 7}, always_tight, NULL));
    assert_stopped(fake, "rounds", 60);

    g_autofree char *first = g_strdup(fake->order->str);
    g_autoptr(GHashTable) orders = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    for (int round = 0; round < 60; round++)
        g_hash_table_add(orders, g_strndup(first + CASES * round, CASES));
    assert_int_equal(g_hash_table_size(orders), 6);
    g_string_truncate(fake->order, 0);
    assert_true(run(fake, (struct measure_budget){0, 60, 7}, NULL, NULL));
    assert_string_equal(fake->order->str, first);
}

static void a_missing_value_keeps_rounds_paired(void **state)
{
    struct fake *fake = *state;

    assert_true(run(fake, (struct measure_budget){0, 5}, NULL, NULL));
    g_autoptr(GArray) odd = result_series(fake->cases->pdata[0], "odd");

    assert_int_equal(odd->len, 5);
    for (guint i = 0; i < odd->len; i++)
        assert_int_equal(!isnan(g_array_index(odd, double, i)), i % 2);
}

static void it_stops_when_tight_but_not_before_the_least(void **state)
{
    assert_true(run(*state, (struct measure_budget){1000}, always_tight, NULL));
    assert_stopped(*state, "tight", 12);
}

static void it_stops_when_the_time_is_spent(void **state)
{
    struct fake *fake = *state;

    assert_true(run(fake, (struct measure_budget){0}, NULL, NULL));
    assert_stopped(fake, "time", 3);
    assert_non_null(strstr(json_string_value(json_array_get(
                               json_object_get(fake->result, "warnings"),
                               json_array_size(json_object_get(fake->result, "warnings")) - 1)),
                           "Only 3 rounds"));
}

static void an_interrupt_keeps_the_whole_rounds(void **state)
{
    ((struct fake *)*state)->stop_at = 4 * CASES + 2;
    assert_true(run(*state, (struct measure_budget){1000}, NULL, NULL));
    assert_stopped(*state, "interrupted", 4);
}

static void a_failed_case_has_no_figure_and_the_others_go_on(void **state)
{
    struct fake *fake = *state;

    fake->fail_at = 2 * CASES + 1;
    assert_true(run(fake, (struct measure_budget){0, 10}, NULL, NULL));
    assert_stopped(fake, "rounds", 10);
    assert_int_equal(fake->taken[0] + fake->taken[1] + fake->taken[2], 10 + 10 + 3);
}

static void each_spoiler_is_named(void **state)
{
    g_autoptr(json_t) result = json_pack("{s:{s:s, s:s}, s:[]}", "context", "governor", "powersave",
                                         "jit_harden", "2", "warnings");
    g_autoptr(json_t) quiet =
        json_pack("{s:{s:s}, s:[]}", "context", "governor", "performance", "warnings");
    const struct noise before = {.cpus = 2};

    noise_report(result, &before, &(struct noise){2000, 1700, 100, 1000, 2});
    g_autofree char *text = json_dumps(result, 0);

    assert_non_null(strstr(text, "powersave"));
    assert_non_null(strstr(text, "bpf_jit_harden is 2"));
    assert_non_null(strstr(text, "Other work kept 0.7 CPUs busy"));
    assert_non_null(strstr(text, "hypervisor took 5%"));
    noise_report(quiet, &before, &(struct noise){2000, 1020, 2, 1000, 2});
    assert_int_equal(json_array_size(json_object_get(quiet, "warnings")), 0);
}

#define FAKED(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        FAKED(rounds_are_shuffled_by_the_seed),
        FAKED(a_missing_value_keeps_rounds_paired),
        FAKED(it_stops_when_tight_but_not_before_the_least),
        FAKED(it_stops_when_the_time_is_spent),
        FAKED(an_interrupt_keeps_the_whole_rounds),
        FAKED(a_failed_case_has_no_figure_and_the_others_go_on),
        cmocka_unit_test(each_spoiler_is_named),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
