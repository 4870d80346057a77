#include "suites/doctor.h"

#include <string.h>

#include "base/child.h"
#include "kernel/counters.h"
#include "kernel/host.h"
#include "kernel/sandbox.h"
#include "kernel/spare.h"
#include "result/context.h"
#include "suites/subject.h"
#include "testbed/probe.h"

static void answer(json_t *answers, const char *name, const char *obstacle)
{
    json_array_append_new(answers, json_pack("{s:s, s:b, s:o*}", "name", name, "ok", !obstacle,
                                             "reason", obstacle ? json_text(obstacle) : NULL));
}

static bool try_jit(const char *unused, GError **error)
{
    return sandbox_enter(error) && host_check_jit(error);
}

static bool try_veth(const char *unused, GError **error)
{
    return spare_device(SPARE_TIMING, error);
}

/* The params of a short chain in this layout. */
static json_t *load_chain(const char *name, GError **error)
{
    g_autoptr(json_t) result = result_new("doctor", "");
    g_autoptr(GPtrArray) subjects = subjects_new();
    const struct subject *subject =
        subjects_add_layout(subjects, result, name, ROLE_LAYOUT, layout_find(name, NULL),
                            &(struct plan){NULL, 2}, error);

    return subject ? json_incref(json_object_get(subject->item, "params")) : NULL;
}

static bool try_layout(const char *name, GError **error)
{
    g_autoptr(json_t) params = load_chain(name, error);

    return params;
}

static bool try_direct_jumps(const char *unused, GError **error)
{
    g_autoptr(json_t) params = load_chain("tail", error);

    return params && (json_is_true(json_object_get(params, "direct_jumps")) ||
                      error_set(error, STATUS_HOST,
                                "none shows in the JIT's output; it takes x86-64, Linux 5.5, "
                                "bpf_jit_harden below 2, and kptr_restrict below 2 to see it"));
}

static bool try_counters(const char *unused, GError **error)
{
    struct counters *counters = counters_open(counter_events, error);
    bool offered = counters;

    g_clear_pointer(&counters, counters_free);
    return offered;
}

static bool try_stats_off(const char *unused, GError **error)
{
    return sandbox_enter(error) &&
           (!host_stats_on() ||
            error_set(error, STATUS_HOST, "something has them on, which slows every BPF program"));
}

static void examine(json_t *answers, const char *kind, const char *name,
                    bool (*attempt)(const char *name, GError **error))
{
    g_autofree char *label = g_strjoin(" ", kind, name, NULL);
    g_autoptr(GError) error = NULL;

    answer(answers, label, attempt(name, &error) ? NULL : error->message);
}

/* A need names a feature, or several by the start of their names, of which one will do. */
static bool is_met(const json_t *features, const char *need)
{
    size_t i;
    json_t *feature;

    json_array_foreach(features, i, feature) {
        if (g_str_has_prefix(json_get_text(feature, "name"), need) &&
            json_is_true(json_object_get(feature, "ok")))
            return true;
    }
    return false;
}

static json_t *judge_commands(const json_t *features)
{
    static const struct {
        const char *name, *needs[5];
    } commands[] = {
        {"gen, compare"},
        {"check", {"layout"}},
        {"bench1, chain", {"BPF JIT", "veth"}},
        {"bench2", {"BPF JIT", "veth", "tool iperf3", "probe"}},
        {"egress", {"BPF JIT", "veth", "tool iperf3"}},
        {"matrix", {"tool qemu"}},
        {"report", {"tool gnuplot"}},
    };
    json_t *answers = json_array();

    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        g_autoptr(GString) lacks = g_string_new(NULL);

        for (const char *const *need = commands[i].needs; *need; need++) {
            if (!is_met(features, *need))
                g_string_append_printf(lacks, "%s%s", lacks->len ? ", " : "lacks: ", *need);
        }
        answer(answers, commands[i].name, lacks->len ? lacks->str : NULL);
    }
    return answers;
}

json_t *doctor_examine(void)
{
    static const char *const tools[] = {
        "ip",    "iperf3", "bpftrace",          "gnuplot", "iptables-restore",
        "ipset", "nft",    "qemu-system-x86_64"};
    json_t *context = context_read(), *features = json_array();

    examine(features, "BPF JIT", NULL, try_jit);
    examine(features, "veth", NULL, try_veth);
    for (const struct layout *const *layout = layouts; *layout; layout++)
        examine(features, "layout", (*layout)->name, try_layout);
    examine(features, "direct tail calls", NULL, try_direct_jumps);
    for (const char *const *probe = probe_names; *probe; probe++)
        examine(features, "probe", *probe, probe_supported);
    examine(features, "CPU counters", NULL, try_counters);
    examine(features, "run-time statistics off", NULL, try_stats_off);
    for (size_t i = 0; i < G_N_ELEMENTS(tools); i++)
        examine(features, "tool", tools[i], child_find);
    return json_pack("{s:o, s:o, s:o}", "context", context, "features", features, "commands",
                     judge_commands(features));
}
