/* Rules in the shapes of real mitigations. Each kind fills in a packet, then describes it, testing
 * one field that draw.h keeps apart from the synthetic packets. */
#include <netinet/ip.h>
#include <netinet/tcp.h>

#include "base/interrupt.h"
#include "packet/bytes.h"
#include "packet/draw.h"
#include "rules/bounds.h"
#include "rules/compile.h"
#include "rules/table.h"

static void add_network(GString *text, const char *side, const struct blueprint *plan,
                        unsigned __int128 address, unsigned length)
{
    uint8_t bits = plan->ipv6 ? 128 : 32;
    unsigned __int128 host = ((unsigned __int128)1 << (bits - length)) - 1;
    g_autofree char *network =
        address_range_text(&(struct address_range){address & ~host, address | host, bits});

    g_string_append_printf(text, "%s %s %s", side, host ? "net" : "host", network);
}

static void add_victim(GString *text, const struct blueprint *plan)
{
    add_network(text, " and dst", plan, plan->destination, plan->ipv6 ? 128 : 32);
}

/* Tests `size` bytes of a UDP payload, a word at a time. */
static void add_bytes(GString *text, const struct blueprint *plan, size_t at, size_t size,
                      bool any_case)
{
    for (size_t end = at + size, width; at < end; at += width) {
        uint32_t letters = 0;

        width = end - at >= 4 ? 4 : MIN(end - at, 2);
        for (size_t i = 0; i < width; i++)
            letters =
                letters << 8 | (any_case && g_ascii_isalpha(plan->payload[at + i]) ? 0x20 : 0);
        g_string_append_printf(text, " and udp[%zu:%zu]", 8 + at, width);
        if (letters)
            g_string_append_printf(text, " | 0x%0*x", (int)width * 2, letters);
        g_string_append_printf(text, " = 0x%0*x", (int)width * 2,
                               (uint32_t)bytes_get_be(plan->payload + at, width));
    }
}

static void flow(GRand *rand, struct blueprint *plan, GString *text)
{
    bool tcp = g_rand_boolean(rand);
    const char *protocol = tcp ? "tcp" : "udp";

    draw_endpoints(rand, SIDE_RULES, false, tcp ? IPPROTO_TCP : IPPROTO_UDP, plan);
    plan->destination = draw_victim(rand, SIDE_PACKETS, false);
    plan->tcp_flags = TH_ACK;
    g_string_printf(text, "ip and %s dst port %u", protocol, plan->destination_port);
    add_victim(text, plan);
    add_network(text, " and src", plan, plan->source, 32);
    g_string_append_printf(text, " and %s src port %u", protocol, plan->source_port);
}

static void prefix(GRand *rand, struct blueprint *plan, GString *text)
{
    static const uint8_t lengths[] = {22, 23, 24, 24, 24, 25, 26, 27, 28, 29, 30, 32, 32, 32, 32};

    draw_endpoints(rand, SIDE_RULES, false, IPPROTO_UDP, plan);
    add_network(text, "ip src", plan, plan->source, DRAW_FROM(rand, lengths));
}

static void amplification(GRand *rand, struct blueprint *plan, GString *text)
{
    uint32_t length = draw_sided(rand, SIDE_RULES, 100, 1480);

    draw_endpoints(rand, SIDE_RULES, false, IPPROTO_UDP, plan);
    plan->destination = draw_victim(rand, SIDE_PACKETS, false);
    plan->source_port = draw_reflector(rand);
    plan->destination_port = draw_ephemeral(rand);
    plan->payload_len = length - 8;
    g_string_printf(text, "udp src port %u and udp[4:2] = %u", plan->source_port, length);
    add_victim(text, plan);
}

/* As p0f signs a stack: first TTL, don't-fragment bit, options, MSS and window. */
static void syn(GRand *rand, struct blueprint *plan, GString *text)
{
    draw_endpoints(rand, SIDE_RULES, false, IPPROTO_TCP, plan);
    draw_handshake(rand, SIDE_RULES, plan);
    plan->tcp_flags = TH_SYN;
    plan->fragment = draw_between(rand, 0, 3) ? IP_DF : 0;
    unsigned first_ttl = plan->ttl < 64 ? 64 : plan->ttl < 128 ? 128 : 255;

    g_string_printf(text,
                    "tcp[13] = 2 and ip[8] > %u and ip[8] <= %u and ip[6] & 0x40 %s 0 and "
                    "tcp[12] >> 4 = %u and tcp[14:2] = %u and tcp[20:4] = 0x0204%04x",
                    first_ttl - 35, first_ttl, plan->fragment ? "!=" : "=", 5 + plan->option_words,
                    plan->window, plan->mss);
}

static void dns(GRand *rand, struct blueprint *plan, GString *text)
{
    bool answer = !draw_between(rand, 0, 2);
    char name[DRAW_NAME_SIZE];

    draw_endpoints(rand, SIDE_RULES, false, IPPROTO_UDP, plan);
    *(answer ? &plan->source_port : &plan->destination_port) = 53;
    draw_name(rand, SIDE_RULES, name);
    size_t size = build_dns(plan, name, 1, answer);

    g_string_printf(text, "udp %s port 53", answer ? "src" : "dst");
    add_bytes(text, plan, DNS_NAME_OFFSET, size, !answer && g_rand_boolean(rand));
}

static void payload(GRand *rand, struct blueprint *plan, GString *text)
{
    draw_endpoints(rand, SIDE_RULES, false, IPPROTO_UDP, plan);
    draw_payload(rand, SIDE_RULES, 32, plan);
    g_string_printf(text, "udp dst port %u", plan->destination_port);
    add_bytes(text, plan, 0, 2 * draw_between(rand, 3, 6), false);
}

static void ipv6(GRand *rand, struct blueprint *plan, GString *text)
{
    static const uint8_t lengths[] = {40, 48, 48, 56, 64, 64, 128};
    bool tcp = g_rand_boolean(rand);

    draw_endpoints(rand, SIDE_RULES, true, tcp ? IPPROTO_TCP : IPPROTO_UDP, plan);
    plan->tcp_flags = TH_SYN;
    if (!tcp)
        plan->source_port = draw_reflector(rand);
    g_string_printf(text, "ip6 and %s port %u", tcp ? "tcp dst" : "udp src",
                    tcp ? plan->destination_port : plan->source_port);
    add_network(text, " and src", plan, plan->source, DRAW_FROM(rand, lengths));
}

static const struct kind {
    const char *name;
    void (*make)(GRand *rand, struct blueprint *plan, GString *text);
} kinds[] = {
    {"flow", flow}, {"prefix", prefix}, {"amplification", amplification},
    {"syn", syn},   {"dns", dns},       {"payload", payload},
    {"ipv6", ipv6}, {"mixed"}, /* the others in turn */
};

enum {
    MIXED = G_N_ELEMENTS(kinds) - 1
};

const char *rules_kind_name(size_t index)
{
    return index < G_N_ELEMENTS(kinds) ? kinds[index].name : NULL;
}

static bool find_kind(const char *name, size_t *index, GError **error)
{
    g_autoptr(GString) known = g_string_new("");

    for (*index = 0; *index < G_N_ELEMENTS(kinds); ++*index) {
        if (!g_ascii_strcasecmp(name, kinds[*index].name))
            return true;
        g_string_append_printf(known, "%s%s", *index ? ", " : "", kinds[*index].name);
    }
    return error_set(error, STATUS_USAGE, "no rules are of the kind \"%s\"; choose from %s", name,
                     known->str);
}

static bool add_rule(struct rules *rules, const struct kind *kind, GRand *rand, GHashTable *seen,
                     GError **error)
{
    g_autoptr(GString) text = g_string_new("");
    uint8_t frame[FRAME_MAX];
    struct blueprint plan;

    do
        kind->make(rand, &plan, g_string_truncate(text, 0));
    while (g_hash_table_contains(seen, text->str));
    struct filter *filter = table_add(rules, (struct rule){.action = ACTION_DROP}, text->str);

    g_hash_table_add(seen, filter->text);
    filter->kind = kind->name;
    filter->witness = g_bytes_new(frame, build_frame(&plan, frame));
    filter->code = expression_compile(filter->text, error);
    return filter->code;
}

struct rules *rules_generate(const char *kind, size_t count, uint32_t seed, GError **error)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GRand) rand = g_rand_new_with_seed(seed);
    g_autoptr(Rules) rules = table_new();
    size_t chosen;

    if (!find_kind(kind, &chosen, error))
        return NULL;
    if (count > LIMIT_COMPILED_RULES) {
        error_set(error, STATUS_USAGE, "cannot generate %zu rules; ask for %d in all or fewer",
                  count, LIMIT_COMPILED_RULES);
        return NULL;
    }
    table_add_file(rules, kind);
    for (size_t i = 0; i < count; i++)
        if (!interrupt_check(error) ||
            !add_rule(rules, &kinds[chosen == MIXED ? i % MIXED : chosen], rand, seen, error))
            return NULL;
    return g_steal_pointer(&rules);
}
