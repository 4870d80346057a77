#include "suites/egress.h"

#include <string.h>
#include <sys/resource.h>

#include "base/clock.h"
#include "base/interrupt.h"
#include "base/log.h"
#include "measure/cpu.h"
#include "suites/egress_case.h"

enum {
    SPARE_LABS = 8
};

struct egress {
    const struct egress_options *options;
    double started;
    GArray *lists; /* struct egress_list, the largest last */
    struct denylist_endpoints ends;
    json_t *result;
    json_t *spares;   /* a result that is never saved, for the spare labs */
    GArray *cases;    /* struct egress_case */
    GPtrArray *items; /* the result's case for each */
    const struct egress_pass *pass;
    unsigned rounds; /* begun in this pass */
};

static void clear_list(void *data)
{
    struct egress_list *list = data;

    g_clear_pointer(&list->prefixes, g_array_unref);
    g_clear_pointer(&list->probes, g_array_unref);
}

static void clear_case(void *data)
{
    egress_tear_down(data);
}

/* Traffic is of the list's commoner family, or of the other if that one leaves no room. */
static bool add_list(struct egress *e, const GArray *prefixes, GError **error)
{
    uint8_t bits = 2 * denylist_count(prefixes, 32) >= prefixes->len ? 32 : 128;
    uint8_t other = bits == 32 ? 128 : 32;

    if (!denylist_endpoints(prefixes, bits, &e->ends) &&
        !(denylist_count(prefixes, other) && denylist_endpoints(prefixes, other, &e->ends)))
        return error_set(error, STATUS_USAGE,
                         "the list leaves no three unicast addresses for the lab, so no traffic "
                         "could pass; remove its shortest prefixes, such as a /0");
    struct egress_list list = {prefixes->len, denylist_deny(prefixes, &e->ends)};

    g_array_append_val(e->lists, list);
    return true;
}

static bool read_list(struct egress *e, const char *path, GError **error)
{
    g_autoptr(GArray) ranges = address_list_read(path, error);
    g_autoptr(GArray) prefixes = ranges ? denylist_from_ranges(ranges, error) : NULL;
    g_autofree char *name = g_path_get_basename(path);

    if (!prefixes)
        return false;
    if (!prefixes->len)
        return error_set(error, STATUS_USAGE, "%s lists no address", path);
    e->result = result_new("egress", name);
    result_set_input(e->result, "files", json_pack("[o]", json_text(path)));
    return add_list(e, prefixes, error);
}

static bool generate_lists(struct egress *e, GError **error)
{
    const struct egress_options *options = e->options;
    bool two = options->lengths == DENYLIST_TWO;
    g_autofree char *title =
        g_strdup_printf("IPv%d, %s lengths", options->bits == 32 ? 4 : 6, two ? "two" : "twenty");

    e->result = result_new("egress", title);
    result_set_input(e->result, "kind", json_string(two ? "two" : "spread"));
    result_set_input(e->result, "seed", json_integer(options->seed));
    for (guint i = 0; i < options->counts->len; i++) {
        g_autoptr(GArray) prefixes =
            denylist_generate(options->bits, options->lengths,
                              g_array_index(options->counts, size_t, i), options->seed);

        if (!add_list(e, prefixes, error))
            return false;
    }
    return true;
}

static json_t *add_case(struct egress *e, json_t *result, const char *name,
                        const struct filter *filter, struct egress_list *list, const char *role)
{
    struct egress_case c = {filter, list, result_add_case(result, name), .sockets = {-1, -1}};

    result_set_param(c.item, "role", json_string(role));
    result_set_param(c.item, "filter", json_string(filter->name));
    result_set_param(c.item, "prefixes", json_integer(list ? list->count : 0));
    g_array_append_val(e->cases, c);
    g_ptr_array_add(e->items, c.item);
    return c.item;
}

static void add_cases(struct egress *e)
{
    const struct filter *none = filter_find("none");

    add_case(e, e->result, EGRESS_BASELINE, none, NULL, "baseline");
    result_set_param(add_case(e, e->result, EGRESS_CONTROL, none, NULL, "control"), "copy_of",
                     json_string(EGRESS_BASELINE));
    e->spares = result_new("egress", "spare labs");
    for (int i = 0; i < SPARE_LABS; i++)
        add_case(e, e->spares, EGRESS_SPARE, none, NULL, "control");
    for (guint i = 0; i < e->lists->len; i++) {
        struct egress_list *list = &g_array_index(e->lists, struct egress_list, i);

        for (const struct filter *const *filter = filters; *filter; filter++) {
            g_autofree char *name = g_strdup_printf("%s/%zu", (*filter)->name, list->count);

            if (*filter != none && g_ptr_array_find(e->options->filters, *filter, NULL))
                add_case(e, e->result, name, *filter, list, "filter");
        }
    }
}

struct egress *egress_new(const struct egress_options *options, GError **error)
{
    g_autoptr(Egress) e = g_new0(struct egress, 1);

    e->options = options;
    e->started = clock_seconds();
    e->lists = g_array_new(false, false, sizeof(struct egress_list));
    e->cases = g_array_new(false, false, sizeof(struct egress_case));
    e->items = g_ptr_array_new();
    g_array_set_clear_func(e->lists, clear_list);
    g_array_set_clear_func(e->cases, clear_case);
    if (!(options->file ? read_list(e, options->file, error) : generate_lists(e, error)))
        return NULL;
    g_autofree char *allowed = address_range_text(&e->ends.allowed);
    g_autofree char *denied = address_range_text(&e->ends.denied);

    result_set_input(e->result, "allowed", json_string(allowed));
    result_set_input(e->result, "denied", json_string(denied));
    result_set_input(e->result, "rate", json_real(options->rate));
    add_cases(e);
    return g_steal_pointer(&e);
}

void egress_free(struct egress *e)
{
    if (!e)
        return;
    g_array_unref(e->cases);
    g_array_unref(e->lists);
    g_ptr_array_unref(e->items);
    json_decref(e->result);
    json_decref(e->spares);
    g_free(e);
}

/* Takes over `cause`. It ends the run if it is an interrupt or the baseline's, else the case. */
static bool end_case(struct egress_case *c, GError *cause, GError **error)
{
    if (!c->list || error_status(cause) == STATUS_INTERRUPTED) {
        g_propagate_error(error, cause);
        return false;
    }
    if (error_status(cause) == STATUS_HOST)
        result_skip_case(c->item, cause->message);
    else
        result_fail_case(c->item, cause->message);
    g_error_free(cause);
    egress_tear_down(c);
    return true;
}

/* Set-up may take half of the time, and one case an eighth of it or 20 s. */
static bool set_up_cases(struct egress *e, double seconds, GError **error)
{
    for (guint i = 0; i < e->cases->len; i++) {
        struct egress_case *c = &g_array_index(e->cases, struct egress_case, i);
        double left = e->started + seconds / 2 - clock_seconds();
        GError *cause = NULL;

        log_progress("setting up %s", json_get_text(c->item, "name"));
        if ((!interrupt_check(&cause) ||
             !egress_set_up(c, &e->ends, CLAMP(left, 1, MAX(seconds / 8, 20)), e->result,
                            &cause)) &&
            !end_case(c, cause, error))
            return false;
    }
    return true;
}

static bool is_spare(const struct egress_case *c)
{
    return strcmp(json_get_text(c->item, "name"), EGRESS_SPARE) == 0;
}

static bool sample_case(void *suite, size_t index, struct sample *sample, GError **error)
{
    struct egress *e = suite;
    struct egress_case *c = &g_array_index(e->cases, struct egress_case, index);
    GError *cause = NULL;

    e->rounds += index == 0;
    if (is_spare(c) && !e->pass->spares)
        return true;
    return e->pass->sample(c, e->options->rate, sample, &cause) || end_case(c, cause, error);
}

static bool enough(void *suite)
{
    const struct egress *e = suite;

    return e->rounds >= e->pass->most_rounds;
}

static bool interrupted(const struct egress *e)
{
    return strcmp(json_get_text(e->result, "stopped"), "interrupted") == 0;
}

/* An interrupt after the first pass keeps what is finished. */
static bool keep_finished(struct egress *e, GError *cause, GError **error)
{
    if (error_status(cause) != STATUS_INTERRUPTED || e->pass == egress_passes) {
        g_propagate_error(error, cause);
        return false;
    }
    json_object_set_new(e->result, "stopped", json_string("interrupted"));
    g_error_free(cause);
    return true;
}

static bool run_passes(struct egress *e, const struct measure_budget *budget, GError **error)
{
    double shares_left = 1;

    for (size_t i = 0; egress_passes[i].sample && !interrupted(e); i++) {
        double left = e->started + budget->seconds - clock_seconds();
        struct measure_plan plan = {*budget, 0, e->result, e->items, e, sample_case, enough};
        GError *cause = NULL;

        e->pass = &egress_passes[i];
        e->rounds = 0;
        plan.budget.seconds = MAX(left, 0) * e->pass->share / shares_left;
        shares_left -= e->pass->share;
        if (!cpu_pin(cpu_choose(e->pass->cpu), &cause) || !measure_run(&plan, &cause))
            return keep_finished(e, cause, error);
        if (strcmp(json_get_text(e->result, "stopped"), "tight") == 0) /* enough() only counts */
            json_object_set_new(e->result, "stopped", json_string("rounds"));
    }
    return true;
}

/* A profile that fails costs the run none of its figures. */
static bool profile_cases(struct egress *e, GError **error)
{
    for (guint i = 0; i < e->cases->len && !interrupted(e); i++) {
        struct egress_case *c = &g_array_index(e->cases, struct egress_case, i);
        const char *name = json_get_text(c->item, "name");
        g_autoptr(GError) cause = NULL;

        log_progress("profiling %s", name);
        if (!result_case_ok(c->item) || is_spare(c) || strcmp(name, EGRESS_CONTROL) == 0 ||
            egress_profile(c, &cause))
            continue;
        if (error_status(cause) == STATUS_INTERRUPTED)
            return keep_finished(e, g_steal_pointer(&cause), error);
        result_warn(e->result, "Not every case has a profile: %s", cause->message);
    }
    return true;
}

json_t *egress_run(struct egress *e, const struct measure_budget *budget, GError **error)
{
    struct rlimit files;

    /* Every case keeps its namespaces, sockets and maps open. */
    if (getrlimit(RLIMIT_NOFILE, &files) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
    if (!cpu_pin(cpu_choose(0), error) || !set_up_cases(e, budget->seconds, error) ||
        !run_passes(e, budget, error) || (e->options->profile && !profile_cases(e, error)))
        return NULL;
    egress_conclude(e->result, e->spares,
                    g_array_index(e->lists, struct egress_list, e->lists->len - 1).count);
    return e->result;
}
