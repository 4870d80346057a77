/* The reference verdict. libpcap's interpreter decides every match; an interval tree only spares
 * it the address rules that cannot hold the frame's source. */
#include <net/ethernet.h>
#include <pcap/pcap.h>
#include <string.h>

#include "packet/bytes.h"
#include "rules/compile.h"
#include "rules/table.h"

/* Sorted by first address. The middle of any slice is the root of that slice's tree. */
struct node {
    uint32_t rule;
    uint32_t reach; /* the rule with the highest last address in this subtree */
};

struct spans {
    size_t ipv4, count; /* IPv4 comes first */
    struct node nodes[];
};

static int compare_nodes(const void *left, const void *right, void *rules)
{
    const struct rule *a = table_rule(rules, ((const struct node *)left)->rule);
    const struct rule *b = table_rule(rules, ((const struct node *)right)->rule);

    return a->bits != b->bits ? a->bits - b->bits : (a->first > b->first) - (a->first < b->first);
}

/* Returns the further of `reach` and the slice's own. */
static uint32_t set_reach(const struct rules *rules, struct node *nodes, size_t count,
                          uint32_t reach)
{
    if (!count)
        return reach;
    struct node *root = nodes + count / 2;

    root->reach = set_reach(rules, nodes, count / 2, root->rule);
    root->reach = set_reach(rules, root + 1, (count - 1) / 2, root->reach);
    return table_rule(rules, root->reach)->last > table_rule(rules, reach)->last ? root->reach
                                                                                 : reach;
}

static struct spans *spans_new(const struct rules *rules)
{
    size_t count = rules_count(rules) - rules->filtered->len;
    struct spans *spans = g_malloc0(sizeof(*spans) + count * sizeof(struct node));

    for (uint32_t i = 0; i < rules_count(rules); i++) {
        spans->ipv4 += table_rule(rules, i)->bits == 32;
        if (!table_rule(rules, i)->filter)
            spans->nodes[spans->count++].rule = i;
    }
    qsort_r(spans->nodes, count, sizeof(struct node), compare_nodes, (void *)rules);
    set_reach(rules, spans->nodes, spans->ipv4, 0);
    set_reach(rules, spans->nodes + spans->ipv4, count - spans->ipv4, 0);
    return spans;
}

static void try_rule(const struct rules *rules, uint32_t index, const struct frame *frame,
                     GArray *matches)
{
    struct classic code;

    rules_code(rules, index, &code);
    if (bpf_filter((const struct bpf_insn *)code.insns, frame->data, frame->len, frame->len))
        g_array_append_val(matches, index);
}

static void search(const struct rules *rules, const struct node *nodes, size_t count,
                   unsigned __int128 address, const struct frame *frame, GArray *matches)
{
    const struct node *root = nodes + count / 2;

    if (!count || table_rule(rules, root->reach)->last < address)
        return;
    search(rules, nodes, count / 2, address, frame, matches);
    if (table_rule(rules, root->rule)->first > address)
        return;
    if (table_rule(rules, root->rule)->last >= address)
        try_rule(rules, root->rule, frame, matches);
    search(rules, root + 1, (count - 1) / 2, address, frame, matches);
}

/* Missing bytes count as 0: code that matches without reading them matches whatever they are. */
static unsigned __int128 read_field(const struct frame *frame, size_t offset, size_t size)
{
    uint8_t bytes[16] = {0};

    if (frame->len > offset)
        memcpy(bytes, frame->data + offset, MIN(size, frame->len - offset));
    return bytes_get_be(bytes, size);
}

static void match_addresses(const struct rules *rules, const struct frame *frame, GArray *matches)
{
    struct spans **shared = (struct spans **)&rules->spans;
    uint16_t ethertype = read_field(frame, 12, 2);

    if (g_once_init_enter(shared))
        g_once_init_leave(shared, spans_new(rules));
    const struct spans *spans = *shared;

    if (ethertype == ETHERTYPE_IP)
        search(rules, spans->nodes, spans->ipv4, read_field(frame, IPV4_SOURCE_OFFSET, 4), frame,
               matches);
    if (ethertype == ETHERTYPE_IPV6)
        search(rules, spans->nodes + spans->ipv4, spans->count - spans->ipv4,
               read_field(frame, IPV6_SOURCE_OFFSET, 16), frame, matches);
}

static int compare_indexes(const void *left, const void *right)
{
    return (int)*(const uint32_t *)left - (int)*(const uint32_t *)right;
}

void rules_match(const struct rules *rules, const struct frame *frame, GArray *matches)
{
    g_array_set_size(matches, 0);
    for (guint i = 0; i < rules->filtered->len; i++)
        try_rule(rules, g_array_index(rules->filtered, uint32_t, i), frame, matches);
    if (rules->filtered->len == rules_count(rules))
        return;
    match_addresses(rules, frame, matches);
    g_array_sort(matches, compare_indexes);
}
