#include "support/test.h"

#include "base/child.h"
#include "base/log.h"
#include "made_up.h"
#include "report/archive.h"
#include "report/changes.h"
#include "report/flame.h"
#include "report/report.h"
#include "report/table.h"
#include "result/store.h"

static int make_folder(void **state)
{
    *state = g_dir_make_tmp("dropbench-XXXXXX", NULL);
    return !*state;
}

static int remove_folder(void **state)
{
    g_autofree char *folder = *state;

    return !child_run((const char *[]){"rm", "-rf", folder, NULL}, NULL, 60, NULL, NULL);
}

/* Takes over the result. */
static void save(const char *folder, json_t *result, int day)
{
    json_object_set_new(result, "started", json_sprintf("2026-01-%02dT02:00:00Z", day));
    g_free(store_save(result, folder, NULL));
    json_decref(result);
}

static char *page_of(const char *folder)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *path = report_write(folder, folder, &error);
    char *page = NULL;

    assert_no_error(error);
    assert_true(g_file_get_contents(path, &page, NULL, NULL));
    return page;
}

static void assert_has(const char *page, const char *text)
{
    if (!strstr(page, text))
        fail_msg("the page lacks %s", text);
}

static void draws_every_figure(void **state)
{
    static const char *const wanted[] = {"4 regressions",
                                         "bench2 − bench1: ",
                                         "Linux 5.4: 26.00 ns",
                                         "Figure 1:",
                                         "Figure 2:",
                                         "Figure 3:",
                                         "Figure 4:",
                                         "Figure 5:",
                                         "Figure 6:",
                                         "merged, rules 10000: ",
                                         "The layouts side by side",
                                         "Spread between loads</h3>",
                                         "Poll times",
                                         "better) 6.144: 0.00 %",
                                         "tail, calls 33: ",
                                         "Cost of each further call",
                                         "type=\"range\"",
                                         "UDP packet rate",
                                         "CPU use",
                                         "Set-up time",
                                         "tc-lpm, prefixes 100000: ",
                                         "<b>25.0%</b>",
                                         "tail, 2026-01-01 02:00 UTC: ",
                                         "dispatcher skipped: this kernel refuses freplace",
                                         "Cases failed"};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    struct made_up how = {random, 10, 1, 1};

    for (int day = 1; day <= 3; day++) {
        save(*state, made_up_layouts(&how, "bench1", 1, 20), day);
        save(
            *state,
            made_up_layouts(&(struct made_up){random, 10, 1, day == 3 ? 1.5 : 1}, "bench1", 300, 2),
            day);
    }
    for (int rules = 1; rules <= 1000; rules *= 10)
        save(*state, made_up_layouts(&how, "bench1", rules, 10), 3);
    save(*state, made_up_layouts(&how, "bench2", 1, 20), 3);
    save(*state, made_up_layouts(&how, "bench2", 300, 2), 3);
    save(*state, made_up_chain(&how), 3);
    save(*state, made_up_egress(&how), 3);
    g_autofree char *page = page_of(*state);

    for (size_t i = 0; i < G_N_ELEMENTS(wanted); i++)
        assert_has(page, wanted[i]);
    assert_null(strstr(page, "onmouse"));
}

static void emulated_timings_have_their_own_axes(void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);

    for (int emulated = 0; emulated < 2; emulated++) {
        json_t *result =
            made_up_layouts(&(struct made_up){random, 10, 1 + 50 * emulated, 1}, "bench1", 1, 20);

        result_set_context(result, "host", json_string(emulated ? "qemu1" : "metal"));
        result_set_context(result, "emulated", json_boolean(emulated));
        save(*state, result, 1 + emulated);
    }
    g_autofree char *page = page_of(*state);
    g_auto(GStrv) figures = g_strsplit(page, "<figure class=\"", -1);
    int seen = 0;

    assert_has(figures[0], "<p class=\"machine\"><b>metal");
    for (char **figure = figures + 1; *figure; figure++) {
        bool emulated = g_str_has_prefix(*figure, " emulated");

        *strstr(*figure, "</figure>") = '\0';
        assert_null(strstr(*figure, emulated ? "metal" : "qemu1"));
        assert_true(!emulated || (strstr(*figure, "unfit") && !strstr(*figure, "Published")));
        seen += emulated;
    }
    assert_true(seen > 3);
}

static void a_baseline_is_of_the_same_job(void **state)
{
    static const char *const runs[][2] = {
        {"a", "6.1"}, {"a", "6.1"}, {"a", "6.1"}, {"b", "6.2"}, {"a", "6.2"}};
    static const int baseline_days[] = {3, 0, 2}; /* newest history first */
    g_autoptr(GRand) random = g_rand_new_with_seed(1);

    for (size_t i = 0; i < G_N_ELEMENTS(runs); i++) {
        json_t *result = made_up_layouts(&(struct made_up){random, 3, 1, 1}, "bench1", 1, 20);

        result_set_context(result, "host", json_string(runs[i][0]));
        result_set_context(result, "kernel", json_string(runs[i][1]));
        save(*state, result, (int)i + 1);
    }
    g_autoptr(Archive) archive = archive_read(*state, NULL);

    assert_int_equal(archive->histories->len, 3);
    for (guint i = 0; i < 3; i++) {
        const struct run *run = history_latest(archive->histories->pdata[i]);
        const struct run *before = archive_baseline(archive, run, run->time);

        assert_int_equal(before ? json_get_text(before->result, "started")[9] - '0' : 0,
                         baseline_days[i]);
    }
}

static void flames_mark_the_filter_and_its_callees(void **state)
{
    g_autoptr(json_t) profile =
        json_pack("{s:{s:i, s:i}, s:[s]}", "stacks", "a;f;<g>", 1, "a;b", 3, "filter_frames", "f");
    g_autofree char *svg = flame_svg(profile);
    g_autofree char *folded = flame_folded(profile);

    assert_has(svg, "class=\"tip\" x=\"0.00%\" y=\"34\" width=\"75.00%\"");
    assert_has(svg, "class=\"tip filter\" x=\"75.00%\" y=\"51\" width=\"25.00%\" "
                    "height=\"17\"><title>&lt;g&gt;");
    assert_string_equal(folded, "a;f;<g> 1\na;b 3\n");
}

static json_t *odd_value(GRand *random, const json_t *usual)
{
    static const char *const values[] = {"null",
                                         "true",
                                         "[]",
                                         "{}",
                                         "[[null],{}]",
                                         "\"\"",
                                         "\"<x>'`\\\\\\n%n\"",
                                         "0",
                                         "-1",
                                         "1e308",
                                         "-1e308",
                                         "1e-308",
                                         "9e14",
                                         "-9e14",
                                         "1e-9",
                                         "9223372036854775807",
                                         "\"9999-12-31T23:59:59Z\""};

    if (json_is_number(usual) && g_rand_boolean(random))
        return json_real(json_number_value(usual) * -pow(-10, g_rand_int_range(random, -12, 12)));
    return json_loads(values[g_rand_int_range(random, 0, G_N_ELEMENTS(values))], JSON_DECODE_ANY,
                      NULL);
}

static void damage(json_t *node, GRand *random, int one_in)
{
    const char *key;
    json_t *child;
    size_t i;

    json_array_foreach(node, i, child) {
        if (g_rand_int_range(random, 0, one_in))
            damage(child, random, one_in);
        else
            json_array_set_new(node, i, odd_value(random, child));
    }
    json_object_foreach(node, key, child) {
        if (g_rand_int_range(random, 0, one_in))
            damage(child, random, one_in);
        else
            json_object_set_new(node, key, odd_value(random, child));
    }
}

static void use_everywhere(const json_t *old, const json_t *new, FILE *sink)
{
    g_autoptr(Comparison) comparison = compare_new(COMPARE_THRESHOLD, false);
    struct labels labels = {"old", "new"};

    table_print(sink, new);
    compare_add(comparison, old, new);
    compare_judge(comparison);
    changes_print(comparison, labels, sink);
    g_free(changes_csv(comparison));
    g_autoptr(json_t) json = changes_json(comparison, labels);

    assert_int_equal(json_array_size(json_object_get(json, "pairs")), 1);
}

static void any_shape_of_json_gives_a_page(void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(7);
    struct made_up how = {random, 4, 1, 1};
    FILE *sink = fopen("/dev/null", "w");

    log_set_level(LOG_ERROR);
    for (int i = 0; i < 120; i++) {
        g_autoptr(json_t) sound =
            i % 12 == 0 ? made_up_chain(&how)
            : i % 3 == 0
                ? made_up_egress(&how)
                : made_up_layouts(&how, i % 3 == 1 ? "bench1" : "bench2", i % 2 ? 1 : 300, 2);

        json_object_set_new(sound, "started", json_sprintf("2026-01-01T02:%02d:00Z", i / 2));
        g_autoptr(json_t) odd = json_deep_copy(sound);

        damage(odd, random, 12 + i % 40);
        use_everywhere(sound, odd, sink);
        use_everywhere(odd, sound, sink);
        g_free(store_save(odd, *state, NULL));
    }
    fclose(sink);
    g_autofree char *page = page_of(*state);

    assert_has(page, "Figure 1:");
    assert_null(strstr(page, "<x>"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(draws_every_figure, make_folder, remove_folder),
        cmocka_unit_test_setup_teardown(emulated_timings_have_their_own_axes, make_folder,
                                        remove_folder),
        cmocka_unit_test_setup_teardown(a_baseline_is_of_the_same_job, make_folder, remove_folder),
        cmocka_unit_test(flames_mark_the_filter_and_its_callees),
        cmocka_unit_test_setup_teardown(any_shape_of_json_gives_a_page, make_folder, remove_folder),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
