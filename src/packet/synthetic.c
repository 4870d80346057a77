#include "packet/synthetic.h"

#include <netinet/ip.h>
#include <netinet/tcp.h>
#include <string.h>

#include "packet/bytes.h"
#include "packet/draw.h"

enum {
    DNS_A = 1,
    DNS_RRSIG = 46,
};

/* Half come from a crude tool that sends no options; the rest pose as real stacks. */
static void syn_flood(GRand *rand, struct blueprint *plan)
{
    draw_handshake(rand, SIDE_PACKETS, plan);
    plan->tcp_flags = TH_SYN;
    if (g_rand_boolean(rand)) {
        plan->option_words = 0;
        plan->window = 0;
    } else {
        plan->fragment = IP_DF;
    }
}

static void syn_ack_reflection(GRand *rand, struct blueprint *plan)
{
    draw_handshake(rand, SIDE_PACKETS, plan);
    plan->source_port = g_rand_boolean(rand) ? 80 : 443;
    plan->destination_port = draw_ephemeral(rand);
    plan->tcp_flags = TH_SYN | TH_ACK;
    plan->acknowledgment = g_rand_int(rand);
    plan->option_words = 1;
    plan->fragment = IP_DF;
}

/* The UDP length is drawn from `low` to `high`; the payload starts with `head`. */
static void reflect(GRand *rand, struct blueprint *plan, uint16_t port, uint32_t low, uint32_t high,
                    uint64_t head)
{
    plan->source_port = port;
    plan->destination_port = draw_ephemeral(rand);
    draw_payload(rand, SIDE_PACKETS, draw_sided(rand, SIDE_PACKETS, low, high) - 8, plan);
    bytes_put_be(plan->payload, 8, head);
}

static void dns_amplification(GRand *rand, struct blueprint *plan)
{
    char name[DRAW_NAME_SIZE];

    reflect(rand, plan, 53, 512, 1440, 0);
    uint16_t size = plan->payload_len;

    draw_name(rand, SIDE_PACKETS, name);
    build_dns(plan, name, DNS_RRSIG, true);
    plan->payload_len = size;
}

static void ntp_amplification(GRand *rand, struct blueprint *plan)
{
    reflect(rand, plan, 123, 446, 450, 0xd700032a00060048); /* a monlist reply */
}

static void memcached_amplification(GRand *rand, struct blueprint *plan)
{
    reflect(rand, plan, 11211, 1000, 1408, 0x0001000002ee0000);
    bytes_put_be(plan->payload + 2, 2, draw_between(rand, 0, 749)); /* the part's number */
}

static void isakmp_amplification(GRand *rand, struct blueprint *plan)
{
    reflect(rand, plan, g_rand_boolean(rand) ? 500 : 4500, 120, 320, 0x5eed);
}

static void first_fragment(GRand *rand, struct blueprint *plan)
{
    dns_amplification(rand, plan);
    plan->udp_length = draw_sided(rand, SIDE_PACKETS, 3000, 4096);
    plan->payload_len = 1472;
    plan->fragment = IP_MF;
}

static void later_fragment(GRand *rand, struct blueprint *plan)
{
    bool last = g_rand_boolean(rand);

    draw_payload(rand, SIDE_PACKETS, last ? draw_between(rand, 40, 1136) : 1480, plan);
    plan->fragment = last ? 2 * 1480 / 8 : IP_MF | 1480 / 8;
}

static void query_flood(GRand *rand, struct blueprint *plan)
{
    char name[DRAW_NAME_SIZE];

    plan->source_port = draw_ephemeral(rand);
    plan->destination_port = 53;
    draw_name(rand, SIDE_PACKETS, name);
    build_dns(plan, name, DNS_A, false);
}

static void udp_flood(GRand *rand, struct blueprint *plan)
{
    plan->source_port = draw_ephemeral(rand);
    draw_payload(rand, SIDE_PACKETS, draw_between(rand, 16, 1024), plan);
}

static const struct {
    unsigned percent;
    bool ipv6;
    uint8_t protocol;
    void (*fill)(GRand *rand, struct blueprint *plan);
} attacks[] = {
    {28, false, IPPROTO_TCP, syn_flood},
    {14, false, IPPROTO_TCP, syn_ack_reflection},
    {8, false, IPPROTO_UDP, dns_amplification},
    {7, false, IPPROTO_UDP, ntp_amplification},
    {5, false, IPPROTO_UDP, memcached_amplification},
    {5, false, IPPROTO_UDP, isakmp_amplification},
    {4, false, IPPROTO_UDP, first_fragment},
    {7, false, IPPROTO_UDP, later_fragment},
    {6, false, IPPROTO_UDP, query_flood},
    {6, false, IPPROTO_UDP, udp_flood},
    {5, true, IPPROTO_TCP, syn_flood},
    {3, true, IPPROTO_UDP, dns_amplification},
    {2, true, IPPROTO_UDP, ntp_amplification},
};

uint32_t synthetic_frame(GRand *rand, uint8_t frame[FRAME_MAX])
{
    struct blueprint plan;
    size_t i = 0;

    for (unsigned lot = draw_between(rand, 0, 99); lot >= attacks[i].percent; i++)
        lot -= attacks[i].percent;
    draw_endpoints(rand, SIDE_PACKETS, attacks[i].ipv6, attacks[i].protocol, &plan);
    attacks[i].fill(rand, &plan);
    return build_frame(&plan, frame);
}
