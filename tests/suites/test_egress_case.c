/* The guards around a filter, with filters that are wrong on purpose. */
#include <string.h>

#include "base/file.h"
#include "kernel/sandbox.h"
#include "suites/egress_case.h"
#include "support/test.h"
#include "testbed/firewall.h"

struct fixture {
    json_t *result;
    struct denylist_endpoints ends;
    struct egress_list list;
    struct egress_case c;
};

static int start(void **state)
{
    struct fixture *f = *state = g_new0(struct fixture, 1);
    g_autoptr(GArray) list = denylist_generate(32, DENYLIST_SPREAD, 100, 1);

    assert_true(denylist_endpoints(list, 32, &f->ends));
    f->result = result_new("egress", "test");
    f->list = (struct egress_list){list->len, denylist_deny(list, &f->ends)};
    f->c = (struct egress_case){NULL, &f->list, result_add_case(f->result, "case"),
                                .sockets = {-1, -1}};
    return 0;
}

static int stop(void **state)
{
    struct fixture *f = *state;

    egress_tear_down(&f->c);
    g_array_unref(f->list.prefixes);
    g_clear_pointer(&f->list.probes, g_array_unref);
    json_decref(f->result);
    g_free(f);
    return 0;
}

static GError *set_up(struct fixture *f, const struct filter *filter, double seconds)
{
    GError *error = NULL;

    if (!sandbox_enter(NULL))
        skip();
    f->c.filter = filter;
    egress_set_up(&f->c, &f->ends, seconds, f->result, &error);
    return error;
}

static bool install_nothing(const struct filter *filter, struct filter_site *site,
                            const GArray *list, double deadline, GError **error)
{
    return true;
}

static bool install_drop_all(const struct filter *filter, struct filter_site *site,
                             const GArray *list, double deadline, GError **error)
{
    return filter_iptables_append(site, 32, "-A OUTPUT -j DROP\n", deadline, error);
}

static bool install_slowly(const struct filter *filter, struct filter_site *site,
                           const GArray *list, double deadline, GError **error)
{
    return firewall_run(site->lab, (const char *[]){"sleep", "600", NULL}, NULL, deadline, NULL,
                        error);
}

static void a_filter_that_passes_everything_fails(void **state)
{
    GError *error = set_up(*state, &(struct filter){"open", install_nothing}, 60);

    assert_error(&error, STATUS_FAILED, "passes the denied address 198.18.1.2");
}

static void a_filter_that_blocks_everything_fails(void **state)
{
    GError *error = set_up(*state, &(struct filter){"shut", install_drop_all}, 60);

    assert_error(&error, STATUS_FAILED, "blocks the allowed address 198.18.0.2");
}

static void a_slow_set_up_ends_at_its_deadline(void **state)
{
    GError *error = set_up(*state, &(struct filter){"slow", install_slowly}, 0.1);

    assert_error(&error, STATUS_HOST, "deadline of 0.1 s");
}

static void a_wrong_verdict_is_found(void **state)
{
    struct fixture *f = *state;
    GError *error = set_up(f, filter_find("tc-hash"), 60);
    struct egress_lookup lookup;

    assert_no_error(error);
    g_array_insert_vals(f->list.prefixes, 0, &(struct address_range){1, 1, 32}, 1);
    assert_false(egress_lookup(&f->c, &lookup, &error));
    assert_error(&error, STATUS_FAILED, "wrong verdict for");
}

static void sets_stay_in_their_namespace(void **state)
{
    struct fixture *f = *state;
    g_autofree char *inside = NULL, *outside = NULL;
    const char *argv[] = {"ipset", "list", "-name", NULL};

    assert_no_error(set_up(f, filter_find("ipset"), 60));
    assert_true(lab_run(f->c.site.lab, LAB_SENDER, argv, NULL, 60, &inside, NULL));
    assert_true(child_run(argv, NULL, 60, &outside, NULL));
    assert_string_equal(inside, "inet\n");
    assert_string_equal(outside, "");
}

/* iperf3 must join the cgroup, or it would be timed without its filter. */
static void the_flow_runs_behind_a_cgroup_filter(void **state)
{
    struct fixture *f = *state;
    GError *error = set_up(f, filter_find("cgroup-lpm"), 60);

    assert_no_error(error);
    g_autofree char *path = g_build_filename(f->c.site.cgroup->path, "cpu.stat", NULL);
    g_autofree char *before = file_read_setting(path);
    struct egress_window window;

    assert_true(egress_watch_flow(&f->c, true, 0, &window, &error));
    g_autofree char *after = file_read_setting(path);
    const size_t key = strlen("usage_usec");

    assert_true(window.packets > 0 && window.cpu_seconds > 0);
    assert_true(g_ascii_strtod(after + key, NULL) - g_ascii_strtod(before + key, NULL) >=
                window.cpu_seconds * 1e6);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(a_filter_that_passes_everything_fails, start, stop),
        cmocka_unit_test_setup_teardown(a_filter_that_blocks_everything_fails, start, stop),
        cmocka_unit_test_setup_teardown(a_slow_set_up_ends_at_its_deadline, start, stop),
        cmocka_unit_test_setup_teardown(a_wrong_verdict_is_found, start, stop),
        cmocka_unit_test_setup_teardown(sets_stay_in_their_namespace, start, stop),
        cmocka_unit_test_setup_teardown(the_flow_runs_behind_a_cgroup_filter, start, stop),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
