#include "testbed/iperf.h"

#include <math.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>

#include "base/clock.h"
#include "base/interrupt.h"
#include "base/json.h"

enum {
    PATIENCE_SECONDS = 60, /* enough for an emulated guest */
    SETUP_PACKETS = 24,    /* the sender needs fewer to agree on a test */
};

struct iperf {
    struct child *ends[LAB_SIDES];
    unsigned seconds;
};

struct launch {
    const struct iperf_options *options;
    enum lab_side side;
};

static void prepare(void *data)
{
    const struct launch *launch = data;
    const struct iperf_options *options = launch->options;

    if (launch->side == LAB_SENDER && options->setup)
        options->setup(options->data);
    if (options->pinned) {
        cpu_set_t cpus;

        CPU_ZERO(&cpus);
        CPU_SET(options->cpus[launch->side], &cpus);
        if (sched_setaffinity(0, sizeof(cpus), &cpus) != 0)
            _exit(126);
    }
}

static char *server_command(const char *address, unsigned port)
{
    return g_strdup_printf(
        "iperf3 --server --one-off --forceflush --interval 0 --bind %s --port %u", address, port);
}

static char *client_command(const char *address, unsigned port, const struct lab *lab,
                            const struct iperf_options *options)
{
    GString *text = g_string_new("iperf3 --json --interval 0 --repeating-payload");

    g_string_append_printf(text, " --client %s --port %u --time %u --bitrate %.0f", address, port,
                           MAX(options->seconds, 1), options->bits_per_second);
    g_string_append_printf(text, " --connect-timeout %d", PATIENCE_SECONDS * 1000 / 4);
    if (options->udp)
        g_string_append(text, " --udp");
    if (options->length)
        g_string_append_printf(text, " --length %u", options->length);
    if (options->source_port)
        g_string_append_printf(text, " --bind %s --cport %u", lab->ends[LAB_SENDER].address,
                               options->source_port);
    return g_string_free(text, false);
}

static bool start_end(struct iperf *flow, const struct lab *lab, enum lab_side side,
                      const struct iperf_options *options, GError **error)
{
    const char *address = options->address ? options->address : lab->ends[LAB_RECEIVER].address;
    unsigned port = options->port ? options->port : IPERF_PORT;
    g_autofree char *command = side == LAB_SENDER ? client_command(address, port, lab, options)
                                                  : server_command(address, port);
    g_auto(GStrv) argv = g_strsplit(command, " ", 0);
    struct launch launch = {options, side};

    flow->ends[side] = lab_start(lab, side, (const char *const *)argv,
                                 &(struct child_options){.setup = prepare, .data = &launch}, error);
    return flow->ends[side];
}

static bool await_server(struct child *server, GError **error)
{
    for (;;) {
        g_autofree char *line = child_read_line(server, PATIENCE_SECONDS, error);

        if (!line || strstr(line, "Server listening"))
            return line;
    }
}

static bool has_ended(const struct child *child)
{
    siginfo_t info = {0};

    return waitid(P_PID, child_pid(child), &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid;
}

/* A client that ends first is left for iperf_check() or iperf_finish() to explain. */
static bool await_data(struct iperf *flow, const struct lab *lab, uint64_t earlier, GError **error)
{
    double deadline = clock_seconds() + PATIENCE_SECONDS;
    struct lab_counters now;

    while (interrupt_check(error) && lab_count(lab, LAB_SENDER, &now, error)) {
        if (now.tx_packets > earlier + SETUP_PACKETS || has_ended(flow->ends[LAB_SENDER]))
            return true;
        if (clock_seconds() > deadline)
            return error_set(error, STATUS_FAILED, "iperf3 sent no data in %d s", PATIENCE_SECONDS);
        g_usleep(2000);
    }
    return false;
}

struct iperf *iperf_start(const struct lab *lab, const struct iperf_options *options,
                          GError **error)
{
    g_autoptr(Iperf) flow = g_new0(struct iperf, 1);
    struct lab_counters before;

    flow->seconds = options->seconds;
    if (!start_end(flow, lab, LAB_RECEIVER, options, error) ||
        !await_server(flow->ends[LAB_RECEIVER], error) ||
        !lab_count(lab, LAB_SENDER, &before, error) ||
        !start_end(flow, lab, LAB_SENDER, options, error) ||
        !await_data(flow, lab, before.tx_packets, error))
        return NULL;
    return g_steal_pointer(&flow);
}

bool iperf_parse(const char *text, struct iperf_result *result, GError **error)
{
    g_autoptr(json_t) report = json_loads(text, JSON_DISABLE_EOF_CHECK, NULL);
    const json_t *end = json_object_get(report, "end");
    const json_t *udp = json_object_get(end, "sum");
    const json_t *cpu = json_object_get(end, "cpu_utilization_percent");
    const json_t *sum = udp ? udp : json_object_get(end, "sum_received");

    if (json_object_get(report, "error"))
        return error_set(error, STATUS_FAILED, "iperf3 failed: %s", json_get_text(report, "error"));
    *result = (struct iperf_result){
        .seconds = json_get_number(sum, "seconds"),
        .bits_per_second = json_get_number(sum, "bits_per_second"),
        .sent_packets = json_get_number(udp, "packets"),
        .lost_packets = json_get_number(udp, "lost_packets"),
        .cpu_percent = {json_get_number(cpu, "host_total"), json_get_number(cpu, "remote_total")},
    };
    result->packets_per_second = (result->sent_packets - result->lost_packets) / result->seconds;
    if (udp) {
        /* `sum` has the sender's rate, and its loss leaves out what followed the last arrival. */
        double arrived = json_get_number(json_object_get(end, "sum_received"), "bytes");
        double share = isnan(arrived) ? 1 - result->lost_packets / result->sent_packets
                                      : arrived / json_get_number(udp, "bytes");

        result->bits_per_second *= share;
        result->packets_per_second = result->sent_packets * share / result->seconds;
    }
    return result->bits_per_second > 0 ||
           error_set(error, STATUS_FAILED, "iperf3 reported no data received");
}

bool iperf_finish(struct iperf *flow, struct iperf_result *result, GError **error)
{
    g_autofree char *output = NULL;
    g_autoptr(GError) failure = NULL;

    if (child_wait(flow->ends[LAB_SENDER], flow->seconds + PATIENCE_SECONDS, &output, &failure) ||
        strstr(output, "\"error\""))
        return iperf_parse(output, result, error);
    g_propagate_error(error, g_steal_pointer(&failure));
    return false;
}

bool iperf_check(struct iperf *flow, GError **error)
{
    struct iperf_result result;

    if (has_ended(flow->ends[LAB_SENDER]))
        return iperf_finish(flow, &result, error) &&
               error_set(error, STATUS_FAILED, "iperf3 stopped sending too early");
    if (has_ended(flow->ends[LAB_RECEIVER]))
        return child_wait(flow->ends[LAB_RECEIVER], PATIENCE_SECONDS, NULL, error) &&
               error_set(error, STATUS_FAILED, "iperf3 stopped receiving too early");
    return true;
}

void iperf_stop_receiver(struct iperf *flow)
{
    kill(child_pid(flow->ends[LAB_RECEIVER]), SIGSTOP);
}

void iperf_free(struct iperf *flow)
{
    if (!flow)
        return;
    child_free(flow->ends[LAB_SENDER]);
    child_free(flow->ends[LAB_RECEIVER]);
    g_free(flow);
}

bool iperf_run(const struct lab *lab, const struct iperf_options *options,
               struct iperf_result *result, GError **error)
{
    g_autoptr(Iperf) flow = iperf_start(lab, options, error);

    return flow && iperf_finish(flow, result, error);
}
