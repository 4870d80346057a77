#include "suites/bench2_flow.h"

#include <arpa/inet.h>
#include <linux/bpf.h>
#include <net/ethernet.h>
#include <netinet/ip.h>
#include <netinet/ip6.h>
#include <netinet/tcp.h>
#include <netinet/udp.h>
#include <string.h>

#include "kernel/testrun.h"
#include "packet/build.h"
#include "packet/bytes.h"
#include "testbed/lab.h"

/* None of these is routed on the Internet. IPv6 is last: most rules leave it after one test. */
static const char *const addresses[][LAB_SIDES] = {
    {"198.18.0.1", "198.18.0.2"}, {"192.0.2.1", "192.0.2.2"},     {"203.0.113.77", "203.0.113.78"},
    {"10.77.0.1", "10.77.0.2"},   {"100.99.0.1", "100.99.0.2"},   {"172.29.0.1", "172.29.0.2"},
    {"2001:2::1", "2001:2::2"},   {"2001:db8::1", "2001:db8::2"}, {"fd77::1", "fd77::2"},
};

/* Source ports are outside the range from which iperf3's control connection takes its own. */
static const uint16_t ports[][LAB_SIDES] = {{61001, 5201}, {25021, 45201}, {62443, 443}};

/* The options of every segment once a connection is up. */
static const uint8_t timestamp[12] = {
    TCPOPT_NOP, TCPOPT_NOP, TCPOPT_TIMESTAMP, TCPOLEN_TIMESTAMP, 1, 2, 3, 4, 5, 6, 7, 8};

static bool is_ipv6(const struct flow *flow)
{
    return strchr(flow->sender, ':');
}

static unsigned header_size(const struct flow *flow)
{
    return (is_ipv6(flow) ? sizeof(struct ip6_hdr) : sizeof(struct ip)) +
           (flow->udp ? sizeof(struct udphdr) : sizeof(struct tcphdr) + sizeof(timestamp));
}

static unsigned __int128 address_number(const struct flow *flow, const char *text)
{
    uint8_t bytes[16] = {0};

    inet_pton(is_ipv6(flow) ? AF_INET6 : AF_INET, text, bytes);
    return bytes_get_be(bytes, is_ipv6(flow) ? 16 : 4);
}

/* A frame like the flow's, with iperf3's repeating payload. */
static struct frame imitate(const struct flow *flow, unsigned payload, uint8_t tcp_flags,
                            uint8_t room[FRAME_MAX])
{
    struct blueprint plan = {
        .ipv6 = is_ipv6(flow),
        .source = address_number(flow, flow->sender),
        .destination = address_number(flow, flow->receiver),
        .protocol = flow->udp ? IPPROTO_UDP : IPPROTO_TCP,
        .ttl = IPDEFTTL,
        .id = 0x5a17,
        .fragment = IP_DF,
        .source_port = flow->source_port,
        .destination_port = flow->port,
        .sequence = 0x3c91e2a7,
        .acknowledgment = 0x71d05b43,
        .tcp_flags = tcp_flags,
        .window = 502,
        .option_words = sizeof(timestamp) / 4,
        .payload_len = MIN(payload, BLUEPRINT_PAYLOAD_MAX),
    };

    for (unsigned i = 0; i < plan.payload_len; i++)
        plan.payload[i] = '0' + i % 10;
    uint32_t len = build_frame(&plan, room);

    memcpy(room, lab_macs[LAB_RECEIVER], ETH_ALEN);
    memcpy(room + ETH_ALEN, lab_macs[LAB_SENDER], ETH_ALEN);
    if (!flow->udp)
        memcpy(room + len - plan.payload_len - sizeof(timestamp), timestamp, sizeof(timestamp));
    return (struct frame){room, len};
}

/* A `pass` rule is in the way too: the packet would not reach the end of the chain. */
static char *rule_in_the_way(const struct rules *rules, const struct frame *frame)
{
    g_autoptr(GArray) matches = g_array_new(false, false, sizeof(uint32_t));

    if (rules)
        rules_match(rules, frame, matches);
    if (!matches->len)
        return NULL;
    g_autofree char *origin = rules_origin(rules, g_array_index(matches, uint32_t, 0));
    g_autofree char *text = rules_text(rules, g_array_index(matches, uint32_t, 0));

    return g_strdup_printf("the rule \"%.200s\" (%s) matches", text, origin);
}

static bool object_in_the_way(const GPtrArray *subjects, const struct frame *frame, char **obstacle,
                              GError **error)
{
    static const char *const verdicts[] = {"XDP_ABORTED", "XDP_DROP", "XDP_PASS", "XDP_TX",
                                           "XDP_REDIRECT"};

    for (guint i = 0; i < subjects->len && !*obstacle; i++) {
        const struct subject *subject = subjects->pdata[i];
        struct testrun run = {frame->data, frame->len, 1};

        if (subject->role != ROLE_OBJECT || !result_case_ok(subject->item))
            continue;
        if (!testrun_call(program_fd(subject->program), &run, error))
            return false;
        if (run.verdict != XDP_PASS)
            *obstacle = g_strdup_printf("%s gives %s to", json_get_text(subject->item, "name"),
                                        run.verdict < G_N_ELEMENTS(verdicts) ? verdicts[run.verdict]
                                                                             : "no known verdict");
    }
    return true;
}

/* TCP also sends the odd pushed or shorter segment. */
static bool find_obstacle(const struct flow *flow, const struct rules *rules,
                          const GPtrArray *subjects, char **obstacle, GError **error)
{
    for (int shape = 0; shape < (flow->udp ? 1 : 3) && !*obstacle; shape++) {
        uint8_t room[FRAME_MAX];
        struct frame frame = imitate(flow, shape < 2 ? flow->payload : flow->payload / 2,
                                     shape ? TH_ACK | TH_PUSH : TH_ACK, room);

        *obstacle = rule_in_the_way(rules, &frame);
        if (!object_in_the_way(subjects, &frame, obstacle, error))
            return false;
    }
    return true;
}

bool flow_choose(struct flow *flow, const struct rules *rules, const GPtrArray *subjects,
                 GError **error)
{
    g_autofree char *last = NULL;

    for (size_t i = 0; i < G_N_ELEMENTS(addresses) * G_N_ELEMENTS(ports); i++) {
        const char *const *ends = addresses[i / G_N_ELEMENTS(ports)];
        const uint16_t *pair = ports[i % G_N_ELEMENTS(ports)];

        *flow = (struct flow){flow->udp,          flow->mtu,        ends[LAB_SENDER],
                              ends[LAB_RECEIVER], pair[LAB_SENDER], pair[LAB_RECEIVER]};
        flow->payload = flow->mtu - header_size(flow);
        g_clear_pointer(&last, g_free);
        if (!find_obstacle(flow, rules, subjects, &last, error))
            return false;
        if (!last)
            return true;
    }
    return error_set(error, STATUS_USAGE,
                     "%s iperf3's %s packets, and no other addresses or ports get through. bench2 "
                     "times packets that pass the whole chain: try %s, or bench1",
                     last, flow->udp ? "UDP" : "TCP", flow->udp ? "it without --udp" : "--udp");
}
