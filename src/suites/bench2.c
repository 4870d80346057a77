#include "suites/bench2.h"

#include <string.h>

#include "base/interrupt.h"
#include "base/log.h"
#include "result/context.h"
#include "suites/bench2_passes.h"
#include "suites/effects.h"
#include "suites/verify.h"

/* Shares of the time budget. What is left over is for starting and stopping. */
static const double POLLS_SHARE = 0.78, RUN_STATS_SHARE = 0.08, NO_XDP_SHARE = 0.01,
                    OVERHEAD_SHARE = 0.07;

/* The overhead pass restarts bpftrace, which would take most of a shorter run. */
static const double OVERHEAD_LEAST_BUDGET = 10;

static GPtrArray *prepare_subjects(json_t *result, const struct workload *workload, GError **error)
{
    static const char *const defaults[] = {"merged", "tail", "indexed", NULL};
    g_autoptr(GPtrArray) subjects = subjects_new();
    g_autoptr(Source) source = source_synthetic();

    if (!subjects_add_baseline(subjects, result, "pass-all", error) ||
        !subjects_add_workload(subjects, result, workload, defaults, error) ||
        !subjects_add_control(subjects, result, error) ||
        !verify_run(subjects, workload->rules, source, NULL, NULL, error))
        return NULL;
    return g_steal_pointer(&subjects);
}

static void record_flow(json_t *result, const struct flow *flow)
{
    g_autofree char *text = g_strdup_printf("%s port %u to %s port %u", flow->sender,
                                            flow->source_port, flow->receiver, flow->port);

    result_set_input(result, "protocol", json_string(flow->udp ? "udp" : "tcp"));
    result_set_input(result, "mtu", json_integer(flow->mtu));
    result_set_input(result, "flow", json_string(text));
    if (strchr(flow->sender, ':'))
        result_say(result, "No IPv4 flow passes, so this one is IPv6: a rule for IPv4 does "
                           "little work on it.");
}

static void record_version(json_t *result, const char *tool)
{
    g_autofree char *output = NULL;

    if (child_run((const char *[]){tool, "--version", NULL}, NULL, 60, &output, NULL)) {
        g_auto(GStrv) words = g_strsplit_set(output, " \n", 3);

        if (g_strv_length(words) > 1)
            result_set_context(result, tool, json_text(words[1]));
    }
}

static bool run_pass(struct pass *pass, bool (*run)(const struct pass *, GError **), double share,
                     GError **error)
{
    pass->budget = pass->options->budget;
    pass->budget.seconds *= share;
    return interrupt_check(error) && run(pass, error);
}

/* A short pass that fails costs only its own figures. False if it did. */
static bool run_short_pass(struct pass *pass, bool (*run)(const struct pass *, GError **),
                           double share, const char *name)
{
    g_autoptr(GError) failure = NULL;

    if (run_pass(pass, run, share, &failure))
        return true;
    if (error_status(failure) == STATUS_INTERRUPTED)
        json_object_set_new(pass->result, "stopped", json_string("interrupted"));
    else if (error_status(failure) == STATUS_HOST && run == pass_run_stats)
        result_say(pass->result, "There is no %s: %s.", name, failure->message);
    else
        result_warn(pass->result, "There is no %s: %s.", name, failure->message);
    return false;
}

static void run_short_passes(struct pass *pass)
{
    const struct bench2_options *options = pass->options;
    json_t *no_xdp = result_add_case(pass->result, "no-xdp");

    result_set_param(no_xdp, "role", json_string("baseline"));
    g_clear_pointer(&pass->live->probe, probe_free);
    run_short_pass(pass, pass_run_stats, RUN_STATS_SHARE, "cross-check by run-time statistics");
    if (options->profile)
        run_short_pass(pass, pass_profile, 0, "whole profile");
    if (!run_short_pass(pass, pass_no_xdp, NO_XDP_SHARE, "throughput without XDP"))
        result_skip_case(no_xdp, "the run ended before it");
    else if (options->budget.seconds >= OVERHEAD_LEAST_BUDGET && !options->budget.rounds &&
             !context_emulated())
        run_short_pass(pass, pass_overhead, OVERHEAD_SHARE, "figure for the probe's overhead");
}

static json_t *new_result(const struct workload *workload, const struct bench2_options *options)
{
    g_autoptr(GString) detail = g_string_new(options->udp ? "UDP" : "TCP");

    if (options->mtu != LAB_MTU)
        g_string_append_printf(detail, ", MTU %u", options->mtu);
    return workload_new_result(workload, "bench2", detail->str);
}

json_t *bench2_run(const struct workload *workload, const struct bench2_options *options,
                   GError **error)
{
    g_autoptr(json_t) result = new_result(workload, options);
    g_autoptr(GPtrArray) subjects = prepare_subjects(result, workload, error);
    struct flow flow = {options->udp, options->mtu};

    if (!subjects || !flow_choose(&flow, workload->rules, subjects, error))
        return NULL;
    record_flow(result, &flow);
    record_version(result, "iperf3");
    record_version(result, "bpftrace");
    log_progress("building the lab");

    g_autoptr(Live) live = live_new(&flow, subjects->pdata[0], options->budget.seed, error);
    struct pass pass = {.options = options, .result = result, .subjects = subjects, .live = live};

    if (!live ||
        !(live->probe = probe_start(options->probe, live->lab->ends[LAB_RECEIVER].device, error)))
        return NULL;
    result_set_context(result, "probe", json_string(probe_name(live->probe)));
    if (!live_start(live, error) || !run_pass(&pass, pass_polls, POLLS_SHARE, error))
        return NULL;
    run_short_passes(&pass);
    if (live->strays)
        result_warn(result,
                    "XDP did not pass %ju stray packets of the flow. No slice that held one "
                    "counts.",
                    (uintmax_t)live->strays);
    effects_find(result, subjects);
    effects_say(result, subjects, options->pps);
    return g_steal_pointer(&result);
}
