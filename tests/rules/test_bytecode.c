#include "support/test.h"

#include <pcap/pcap.h>
#include <string.h>

#include "packet/bytes.h"
#include "packet/source.h"
#include "rules/rules.h"

#define IS_UDP "4,48 0 0 9,21 0 1 17,6 0 0 1,6 0 0 0"

/* A file of `head`, the program as a bytecode string if there is one, and `tail`. */
static struct rules *parse(const char *head, const struct bpf_program *program, const char *tail)
{
    g_autoptr(GString) text = g_string_new(head);
    g_autoptr(GError) error = NULL;

    for (unsigned i = 0; program && i < program->bf_len; i++) {
        const struct bpf_insn *insn = &program->bf_insns[i];

        if (!i)
            g_string_append_printf(text, "%u", program->bf_len);
        g_string_append_printf(text, ",%u %u %u %u", insn->code, insn->jt, insn->jf, insn->k);
    }
    g_string_append(text, tail);
    struct rules *rules = rules_parse("f", text->str, text->len, &error);

    assert_no_error(error);
    return rules;
}

/* Compares with the original at the IP header, and returns the number of matches. */
static size_t compare(const struct bpf_program *program, bool ipv6)
{
    g_autoptr(Rules) rules =
        parse(ipv6 ? "ip6tables -A INPUT -m bpf --bytecode '" : "\"", program, ipv6 ? "'" : ",\"");
    g_autoptr(GArray) matches = g_array_new(false, false, sizeof(uint32_t));
    g_autoptr(Source) source = source_synthetic();
    struct frame frame;
    size_t hits = 0;

    for (int i = 0; i < 1000 && source_next(source, &frame, NULL); i++) {
        const uint8_t *ip = frame.data + 14;
        unsigned len = ipv6 ? bytes_get_be(ip + 4, 2) + 40 : bytes_get_be(ip + 2, 2);

        frame.len = i % 4 ? frame.len : 20U + i / 4 % 40;
        rules_match(rules, &frame, matches);
        assert_int_equal(matches->len, ip[0] >> 4 == (ipv6 ? 6 : 4) &&
                                           bpf_filter(program->bf_insns, ip, len, frame.len - 14));
        hits += matches->len;
    }
    return hits;
}

static void compiled_bytecode_matches_as_at_the_ip_header(void **state)
{
    static const char *const expressions[] = {
        "udp src port 53",
        "tcp[13] = 2 or ip6[53] = 2",
        "len = 40 or len = 64",
        "not tcp",
        "ip[len - 1] > 127 or ip6[len - 1] > 127",
        "greater 500 and not port 123",
        "tcp[tcp[12] >> 2] = 0 or udp[21 + udp[20]] = 7 or ip6",
    };
    pcap_t *raw = pcap_open_dead(DLT_RAW, 65535);

    for (size_t i = 0; i < G_N_ELEMENTS(expressions) * 2; i++) {
        struct bpf_program program;

        assert_int_equal(pcap_compile(raw, &program, expressions[i / 2], i % 2, 0), 0);
        assert_true(compare(&program, false) > 0);
        assert_true(compare(&program, true) > 0);
        pcap_freecode(&program);
    }
    pcap_close(raw);
}

static void registers_start_at_zero_and_survive_ldx_len(void **state)
{
    struct bpf_insn insns[] = {
        {BPF_ALU | BPF_ADD | BPF_X},
        {BPF_JMP | BPF_JEQ, 0, 8, 0},
        {BPF_ST},
        {BPF_LD | BPF_B | BPF_IND, .k = 8},
        {BPF_JMP | BPF_JGT, 1, 0, 64},
        {BPF_LDX | BPF_LEN},
        {BPF_JMP | BPF_JGT | BPF_X, 2, 0},
        {BPF_LD | BPF_MEM},
        {BPF_RET | BPF_A},
        {BPF_RET | BPF_K, .k = 1},
        {BPF_RET | BPF_K},
    };
    struct bpf_program program = {G_N_ELEMENTS(insns), insns};

    assert_true(compare(&program, false) > 0);
    compare(&program, true);
}

static void the_other_matches_of_a_line_narrow_it(void **state)
{
    static const char *const pairs[][2] = {
        {"$ sudo iptables -w 5 -t raw -I PREROUTING 1 -i eth0 -p udp -m udp --sport 53 \\\n"
         " -m bpf --bytecode \"" IS_UDP "\" -m comment --comment 'see #5; soon' -j DROP",
         "\nip and udp src port 53"},
        {"-A INPUT -d 203.0.113.0/28 -p 17 --dport 80:8000 -m bpf --bytecode=\"" IS_UDP "\"",
         "\nip dst net 203.0.113.0/28 and udp dst portrange 80-8000"},
        {"-s 2400::/8 -m bpf --bytecode '1,6 0 0 1' -j ACCEPT", "\npass src net 2400::/8"},
    };
    g_autoptr(GArray) matches = g_array_new(false, false, sizeof(uint32_t));

    for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++) {
        g_autoptr(Rules) rules = parse(pairs[i][0], NULL, pairs[i][1]);
        g_autoptr(Source) source = source_synthetic();
        g_autofree char *text = rules_text(rules, 0);
        g_autoptr(Rules) again = parse(text, NULL, "");
        size_t hits = 0;

        assert_int_equal(rules_action(rules, 0), rules_action(rules, 1));
        assert_int_equal(rules_action(again, 0), rules_action(rules, 1));
        for (struct frame frame; source_next(source, &frame, NULL); hits += matches->len) {
            rules_match(rules, &frame, matches);
            assert_int_not_equal(matches->len, 1);
        }
        assert_true(hits > 0);
    }
}

static void bad_bytecode_is_refused(void **state)
{
    static const char *const cases[][2] = {
        {"3,48 0 0 9,6 0 0 1", "announces 3 instructions and has 2"},
        {"1,6 0 0", "malformed"},
        {"1,6 0 256 1", "malformed"},
        {"1,6 0 0 1 x", "malformed"},
        {"0,", "1 to 4096"},
        {"1,48 0 0 9", "past the end"},
        {"2,21 0 1 0,6 0 0 1", "past the end"},
        {"2,5 0 0 4294967295,6 0 0 1", "backward"},
        {"2,255 0 0 0,6 0 0 1", "unknown opcode"},
        {"2,52 0 0 0,6 0 0 1", "divides by zero"},
        {"2,100 0 0 32,6 0 0 1", "shifts"},
        {"2,2 0 0 16,6 0 0 1", "memory word past"},
        {"4,21 0 1 0,2 0 0 3,96 0 0 3,22 0 0 0", "before it is written"},
        {"2,32 0 0 4294963200,22 0 0 0", "ancillary"},
        {"2,80 0 0 4294967295,22 0 0 0", "negative offset"},
        {"iptables -m bpf --bytecode '" IS_UDP, "not closed"},
        {"iptables -m bpf ! --bytecode '" IS_UDP "'", "\"!\" is not supported"},
        {"iptables -m limit -m bpf --bytecode '" IS_UDP "'", "\"limit\" is not supported"},
        {"iptables -p 'udp or tcp' --bytecode '" IS_UDP "'", "no protocol"},
        {"iptables -m bpf --bytecode '" IS_UDP "' -j LOG", "no verdict"},
        {"pass -m bpf --bytecode '" IS_UDP "' -j DROP", "disagree"},
        {"tcp and -m bpf --bytecode '" IS_UDP "'", "\"tcp\" is not supported"},
        {"-A INPUT -p udp -j DROP", "only iptables lines with"},
    };
    g_autoptr(GError) error = NULL;

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        assert_null(rules_parse("f", cases[i][0], strlen(cases[i][0]), &error));
        assert_error(&error, STATUS_USAGE, cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(compiled_bytecode_matches_as_at_the_ip_header),
        cmocka_unit_test(registers_start_at_zero_and_survive_ldx_len),
        cmocka_unit_test(the_other_matches_of_a_line_narrow_it),
        cmocka_unit_test(bad_bytecode_is_refused),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
