#include "support/test.h"

#include "made_up.h"
#include "report/quantity.h"
#include "report/table.h"
#include "report/text.h"
#include "result/store.h"

/* Also checks that it is plain and fits the width. */
static char *printed(const json_t *result)
{
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);

    table_print(out, result);
    fclose(out);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);

    for (char **line = lines; *line; line++) {
        if (text_width(*line) > TEXT_WIDTH || strchr(*line, '\033'))
            fail_msg("too wide, or not plain: %s", *line);
    }
    return text;
}

static void assert_line(const char *text, const char *pattern)
{
    if (!g_regex_match_simple(pattern, text, G_REGEX_MULTILINE, 0))
        fail_msg("no /%s/ in:\n%s", pattern, text);
}

static void shows_cases_findings_and_reasons(void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(json_t) result =
        made_up_layouts(&(struct made_up){random, 20, 1, 1}, "bench1", 1, 20);

    result_add_sample(result_find_case(result, "tail"), "future_metric", 7);
    result_summarise(result);
    result_set_context(result, "emulated", json_true());
    g_autofree char *text = printed(result);

    assert_line(text, "unfit for comparison");
    assert_line(text, "future_metric");
    assert_line(text, "^tail +12\\d\\.\\d ± \\d\\.\\d +7\\.00 +180$");
    assert_line(text, "^dispatcher +skipped: this kernel refuses freplace$");
    assert_line(text, "^Spread between loads");
    assert_line(text, "^one tail call +tail +[56]\\.\\d\\d ± 0\\.\\d\\d +p < 0\\.001$");
    assert_line(text, "^A/A control .* not resolved: within ±0\\.\\d\\d ns$");
    assert_true(
        g_str_has_suffix(text, "Warning: The figures are made up.\n\nThis is the headline.\n"));
}

static void sweeps_are_pivoted(void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    struct made_up how = {random, 20, 1, 1};
    g_autoptr(json_t) chain = made_up_chain(&how);
    g_autoptr(json_t) egress = made_up_egress(&how);
    g_autofree char *lengths = printed(chain);
    g_autofree char *sizes = printed(egress);

    assert_line(lengths, "^10 +(59|60)\\.\\d+ ± .* 2[01]\\d\\.\\d ± .* (19|20)\\.\\d+ ± ");
    assert_line(sizes, "^filter +0 +10 +1000 +100000$");
    assert_line(sizes, "^iptables/100000 +failed: it passed its deadline$");
}

static void figures_keep_their_meaning(void **state)
{
    static const struct {
        const char *name;
        struct estimate estimate;
        const char *text;
    } cases[] = {
        {"ns_per_packet", {5.214, 5.1, 5.328}, "5.21 ± 0.11"},
        {"ns_per_packet", {-0.001, -0.5, 0.498}, "0.00 ± 0.50"},
        {"ns_per_packet", {1500, 1499.8, 1500.2}, "1500.0 ± 0.2"},
        {"bits_per_second", {5.5e9, 5.4e9, 5.6e9}, "5.50 ± 0.10"},
        {"setup_seconds", {0.25, NAN, NAN}, "250.0"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct quantity quantity = quantity_find(cases[i].name);
        g_autofree char *text = quantity_interval(&quantity, cases[i].estimate);

        assert_string_equal(text, cases[i].text);
    }
}

/* Every case and every figure of a real file is known, and shown. */
static void format_1_files_open_whole(void **state)
{
    static const char *const benchmarks[] = {"bench1", "bench2", "chain", "egress"};

    for (size_t b = 0; b < G_N_ELEMENTS(benchmarks); b++) {
        g_autofree char *path =
            g_strdup_printf("%s/tests/fixtures/format-1/%s.json", SOURCE_DIR, benchmarks[b]);
        g_autoptr(GError) error = NULL;
        g_autoptr(json_t) result = store_load(path, &error);
        const char *name;
        json_t *entry, *figure;
        size_t i;

        assert_no_error(error);
        assert_true(json_array_size(json_object_get(result, "cases")) > 3);
        g_autofree char *text = printed(result);

        json_array_foreach(json_object_get(result, "cases"), i, entry) {
            g_autofree char *stem =
                g_strndup(json_get_text(entry, "name"), strcspn(json_get_text(entry, "name"), "/"));

            assert_non_null(strstr(text, stem));
            json_object_foreach(json_object_get(entry, "metrics"), name, figure) {
                g_autoptr(GArray) series = result_series(entry, name);
                double saved = result_estimate(figure).value;

                assert_ptr_not_equal(quantity_find(name).name, name);
                assert_true(fabs(result_mean(series).value - saved) < 1e-3 + fabs(saved) * 1e-5);
            }
        }
        json_array_foreach(json_object_get(result, "findings"), i, entry)
            assert_non_null(strstr(text, quantity_find(json_get_text(entry, "name")).label));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shows_cases_findings_and_reasons),
        cmocka_unit_test(sweeps_are_pivoted),
        cmocka_unit_test(figures_keep_their_meaning),
        cmocka_unit_test(format_1_files_open_whole),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
