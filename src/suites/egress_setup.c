#include <math.h>

#include "base/clock.h"
#include "base/fd.h"
#include "suites/egress_case.h"
#include "testbed/firewall.h"

/* Past this, iperf3 spends the benchmark's time on opening its connections. */
static const double packet_deadline_ns = 10e6;

/* The growth of the whole kernel says nothing about a list that takes less. */
enum {
    LEAST_GROWTH = 1 << 20,
    LEAST_GROWING_COUNT = 5000
};

static bool build_site(struct egress_case *c, const struct denylist_endpoints *ends, GError **error)
{
    g_autofree char *sender = address_range_text(&ends->sender);
    g_autofree char *allowed = address_range_text(&ends->allowed);
    g_autofree char *denied = address_range_text(&ends->denied);

    c->site.lab =
        lab_new(&(struct lab_options){sender, allowed, (const char *[]){denied, NULL}}, error);
    if (!c->site.lab ||
        (c->filter->hook == HOOK_CGROUP_EGRESS && !(c->site.cgroup = cgroup_new(error))))
        return false;
    return egress_open_sockets(c, error);
}

static bool expect(const struct egress_case *c, const struct address_range *to, bool wanted,
                   const char *fault, GError **error)
{
    g_autofree char *address = address_range_text(to);
    bool arrived;

    return egress_arrives(c, to, &arrived, error) &&
           (arrived == wanted || error_set(error, STATUS_FAILED, "%s %s", fault, address));
}

/* The kernel's account of an object is a lower bound: for a trie it leaves out the inner nodes. */
static void record_memory(struct egress_case *c, double before)
{
    double account = c->filter->memory ? c->filter->memory(&c->site) : NAN;
    double growth = isnan(before) ? NAN : firewall_kernel_bytes() - before;
    bool by_growth = growth >= fmax(account, 0) + LEAST_GROWTH;

    if (!by_growth && isnan(account))
        return;
    result_add_sample(c->item, "memory_bytes", by_growth ? growth : account);
    result_set_param(c->item, "memory_source", json_string(by_growth ? "growth" : "account"));
}

static bool install(struct egress_case *c, double seconds, double *taken, GError **error)
{
    const struct filter *filter = c->filter;
    double before = c->list->count >= LEAST_GROWING_COUNT ? firewall_kernel_bytes() : NAN;
    double start = clock_seconds();
    g_autoptr(GError) cause = NULL;
    bool ok = filter->install(filter, &c->site, c->list->prefixes, start + seconds, &cause);
    enum status status = error_status(cause);

    *taken = clock_seconds() - start;
    if (!ok && status != STATUS_INTERRUPTED && *taken >= seconds)
        return error_set(error, STATUS_HOST,
                         "set-up ended at its deadline of %.1f s; a larger --time allows more",
                         seconds);
    if (!ok) /* STATUS_USAGE is a list past one of the kernel's limits */
        return error_set(error, status == STATUS_USAGE ? STATUS_HOST : status, "%s",
                         cause->message);

    result_add_sample(c->item, "setup_seconds", *taken);
    record_memory(c, before);
    return true;
}

bool egress_set_up(struct egress_case *c, const struct denylist_endpoints *ends, double seconds,
                   json_t *result, GError **error)
{
    const char *tool = c->filter->tool;
    double taken, ns = INFINITY;

    /* Without this first datagram, a broken lab would pass for a working filter. */
    if (!build_site(c, ends, error) ||
        !expect(c, &ends->denied, true, "with no filter, nothing arrives at", error))
        return false;
    if (!c->filter->install)
        return true;
    if (tool && !json_object_get(json_object_get(result, "context"), tool)) {
        g_autofree char *version = firewall_version(c->site.lab, tool);

        result_set_context(result, tool, json_text(version));
    }
    if (!install(c, seconds, &taken, error) ||
        !expect(c, &ends->denied, false, "the filter passes the denied address", error) ||
        !expect(c, &ends->allowed, true, "the filter blocks the allowed address", error))
        return false;
    for (int tries = 3; tries > 0 && ns > packet_deadline_ns; tries--) {
        if (!egress_round_trip(c, &ns, error))
            return false;
    }
    return ns <= packet_deadline_ns ||
           error_set(error, STATUS_HOST,
                     "a packet takes %.0f ms, past the deadline of %.0f ms (set-up took %.1f s)",
                     ns / 1e6, packet_deadline_ns / 1e6, taken);
}

void egress_tear_down(struct egress_case *c)
{
    fd_close(&c->sockets[LAB_SENDER]);
    fd_close(&c->sockets[LAB_RECEIVER]);
    g_clear_pointer(&c->site.cgroup, cgroup_free);
    g_clear_pointer(&c->site.lab, lab_free);
    g_clear_pointer(&c->site.program, program_free);
    g_clear_pointer(&c->empty, program_free);
}
