#include <nss.h>
#include <pcap/pcap.h>
#include <string.h>

#include "rules/bounds.h"
#include "rules/compile.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(pcap_t, pcap_close)

G_STATIC_ASSERT(sizeof(struct classic_insn) == sizeof(struct bpf_insn));

enum {
    SURELY_SMALL = 512,        /* bytes of an expression that cannot keep the optimiser long */
    ANCILLARY_START = -0x1000, /* SKF_AD_OFF, whose header clashes with pcap.h */
    ANCILLARY_SIZE = 64,
};

/* libpcap resolves whatever it takes for a host's name, and cannot be told not to. So this process
 * has no source of such names: not DNS, nor a file that would make a rule differ between hosts. */
static void forget_names(void)
{
    static const char *const databases[] = {"hosts", "networks", "ethers"};
    static gsize done;

    if (!g_once_init_enter(&done))
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(databases); i++)
        if (__nss_configure_lookup(databases[i], "nothing") != 0)
            g_error("cannot turn the look-up of %s off", databases[i]);
    g_once_init_leave(&done, 1);
}

static bool explain(const char *text, const char *cause, GError **error)
{
    static const char *const remedies[][2] = {
        {"rejects all packets", "the rule can never match; correct it, and mind that tcp[] and "
                                "udp[] read IPv4 alone"},
        {"unknown host", "names are never looked up; write the address"},
        {"unknown network", "names are never looked up; write the address"},
        {"unknown ether host", "names are never looked up; write the address"},
        {"memory", "the rule is too large; split it into several rules"},
        {"", "a rule is in tcpdump syntax (man pcap-filter)"},
    };
    size_t i = 0;

    if (g_regex_match_simple("(^|[ (!&|])(frame|eth|vlan|arp|ip|ipv6|icmp|icmpv6|tcp|udp|"
                             "dns|ntp|http|tls|quic)\\.[a-z]",
                             text, 0, 0))
        return error_set(error, STATUS_USAGE,
                         "this looks like a Wireshark display filter; write it in tcpdump syntax "
                         "(man pcap-filter), such as \"tcp[tcpflags] & tcp-syn != 0\"");
    if (strchr(text, ';'))
        return error_set(
            error, STATUS_USAGE,
            "an expression has no \";\"; write one rule a line, and # before a comment");
    while (!strstr(cause, remedies[i][0]))
        i++;
    g_autofree char *shown = g_utf8_make_valid(text, MIN(strlen(text), 60));

    return error_set(error, STATUS_USAGE, "\"%s%s\": %s: %s", shown, strlen(text) > 60 ? "..." : "",
                     cause, remedies[i][1]);
}

static GArray *compile(const char *text, bool optimise, GError **error)
{
    g_autoptr(pcap_t) pcap = pcap_open_dead(DLT_EN10MB, UINT16_MAX);
    struct bpf_program program;

    forget_names();
    if (pcap_compile(pcap, &program, text, optimise, PCAP_NETMASK_UNKNOWN) != 0) {
        explain(text, pcap_geterr(pcap), error);
        return NULL;
    }
    GArray *code = g_array_sized_new(false, false, sizeof(struct classic_insn), program.bf_len);

    g_array_append_vals(code, program.bf_insns, program.bf_len);
    pcap_freecode(&program);
    return code;
}

static bool check_nesting(const char *text, GError **error)
{
    for (int depth = 0; *text; text++) {
        depth += (*text == '(' || *text == '[') - (*text == ')' || *text == ']');
        if (depth > LIMIT_NESTING)
            return error_set(error, STATUS_USAGE,
                             "the rule nests more than %d deep; split it into several rules",
                             LIMIT_NESTING);
    }
    return true;
}

/* The expression up to `end`, with its open parentheses closed. */
static char *cut_at(const char *text, int end)
{
    GString *part = g_string_new_len(text, end);
    int open = 0;

    for (int i = 0; i < end; i++)
        open += (text[i] == '(') - (text[i] == ')');
    while (open-- > 0)
        g_string_append_c(part, ')');
    return g_string_free(part, false);
}

static bool too_large(const char *text)
{
    g_autoptr(GArray) code = compile(text, false, NULL);

    return code && code->len > LIMIT_UNOPTIMISED;
}

/* libpcap cannot be interrupted, and its time grows with the square of the code, or with the cube
 * if it optimises. So a long expression is first sized unoptimised, in ever longer parts. */
static bool check_size(const char *text, GError **error)
{
    g_autoptr(GRegex) joint = g_regex_new("\\b(and|or)\\b|&&|\\|\\|", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    bool large = false;

    g_regex_match(joint, text, 0, &match);
    for (int terms = 1, next = 32, end; !large && g_match_info_matches(match); terms++) {
        if (terms == next && g_match_info_fetch_pos(match, 0, &end, NULL)) {
            g_autofree char *part = cut_at(text, end);

            large = too_large(part);
            next += next / 2;
        }
        g_match_info_next(match, NULL);
    }
    if (!large && !too_large(text))
        return true;
    return error_set(error, STATUS_USAGE,
                     "the rule has more than %d instructions before optimising; split it at \"or\" "
                     "into several rules, or list addresses one a line",
                     LIMIT_UNOPTIMISED);
}

/* libpcap asks a socket filter's ancillary data for these, and its interpreter then never matches.
 */
static bool check_ancillary(const GArray *code, GError **error)
{
    for (guint i = 0; i < code->len; i++) {
        struct classic_insn insn = g_array_index(code, struct classic_insn, i);

        if (BPF_CLASS(insn.code) == BPF_LD && BPF_MODE(insn.code) == BPF_ABS &&
            insn.k - ANCILLARY_START < ANCILLARY_SIZE)
            return error_set(error, STATUS_USAGE,
                             "inbound, outbound and ifindex are not in a frame, and XDP sees only "
                             "what one interface receives; leave the test out");
    }
    return true;
}

GArray *expression_compile(const char *text, GError **error)
{
    g_autofree char *lower = g_ascii_strdown(text, -1);

    if (!check_nesting(lower, error) || (strlen(lower) > SURELY_SMALL && !check_size(lower, error)))
        return NULL;
    g_autoptr(GArray) code = compile(lower, true, error);

    if (!code || !check_ancillary(code, error) ||
        !classic_validate((struct classic_insn *)code->data, code->len, error))
        return NULL;
    return g_steal_pointer(&code);
}
