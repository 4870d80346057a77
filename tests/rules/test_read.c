#include "support/test.h"

#include <netdb.h>
#include <string.h>

#include "packet/build.h"
#include "rules/address.h"
#include "rules/bounds.h"
#include "rules/rules.h"

static struct rules *parse(const char *text)
{
    g_autoptr(GError) error = NULL;
    struct rules *rules = rules_parse("f", text, strlen(text), &error);

    assert_no_error(error);
    return rules;
}

static void assert_refused(const char *text, const char *message)
{
    g_autoptr(GError) error = NULL;

    assert_null(rules_parse("f", text, strlen(text), &error));
    assert_error(&error, STATUS_USAGE, message);
}

static void assert_same(const struct rules *rules, const char *clean)
{
    g_autoptr(Rules) other = parse(clean);
    g_autofree char *hash = rules_hash(rules), *other_hash = rules_hash(other);

    assert_string_equal(hash, other_hash);
}

static void assert_string_taken(char *text, const char *wanted)
{
    assert_string_equal(text, wanted);
    g_free(text);
}

static void a_file_reads_the_same_however_it_was_saved(void **state)
{
    static const char *const files[] = {
        "\ufeffpass udp port 53\r\n192.0.2.0/24\r\n",
        "pass udp port 53\r192.0.2.0/24",
        "pass udp port 53\r\r\n192.0.2.0/24\n\x1a",
        "# it's ours\n\n  PASS\tUDP Port 53  # \"DNS\n; note\nDrop 192.0.2.0/24 # x \\\n",
        "pass udp \\  \r\n  # why\n  port \\ # more\n 53\n192.0.2.9/255.255.255.0\n",
        "pass 'udp port 53'\n\"192.0.2.0 - 192.0.2.255\"\n",
        "pass\u00a0\u201cudp port 53\u201d\n\ufeff192.0.2.0\u2013192.0.2.255, \n",
        "pass udp port 53\n192.0.2.0/24,US,a scanner\n",
        "pass udp port 53\n\"192.0.2.0/24\"\t\"0.95\"\n",
        "pass udp port 53\n192.0.2.0/24 | 12:30:00\n",
    };

    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        g_autoptr(Rules) rules = parse(files[i]);

        assert_same(rules, "pass udp port 53\n192.0.2.0/24\n");
    }
    g_autoptr(Rules) wide = rules_parse("f", "\xff\xfei\0p\0\r\0\n\0", 10, NULL);

    assert_same(wide, "ip");
}

static void bad_rules_give_file_line_and_cause(void **state)
{
    static const char *const cases[][2] = {
        {"udp\n\nip6 protochain 17", "f:3: instruction"},
        {"ip protochain 6", "jumps backward"},
        {"udp \\\n port 1\r\nudp prot 53", "f:3: \"udp prot 53\""},
        {"ip6 and tcp[tcpflags] & tcp-syn != 0", "can never match"},
        {"tcp.flags.syn == 1",
         "f:1: this looks like a Wireshark display filter; write it in tcpdump"},
        {"udp && ip.src == 192.0.2.1", "Wireshark"},
        {"inbound", "XDP sees only"},
        {"udp port 53; tcp port 80", "one rule a line"},
        {"pass", "empty"},
        {"udp\x01", "not text"},
        {"192.0.2.256", "no address"},
        {"192.0.2", "no address"},
        {"192.0.2.1:80", "no address"},
        {"192.0.002.010", "octal"},
        {"192.0.2.0/33", "0 to 32"},
        {"192.0.2.0/255.0.255.0", "0 to 32"},
        {"192.0.2.9-192.0.2.1", "lower address"},
        {"192.0.2.1-2001:db8::1", "one family"},
        {"192.0.2.0 255.255.255.0", "second address"},
        {"192.0.2.1,192.0.2.9", "second address"},
        {"2001:db8::1;2001:db8::9", "second address"},
        {"192.0.2.1 and udp", "follows the address"},
        {"192.0.2.1 || 192.0.2.2", "follows the address"},
        {"add deny 192.0.2.1 nomatch", "nomatch"},
        {"add deny 192.0.2.1,tcp:80", "plain addresses"},
        {"create deny hash:ip netmask 24", "without netmask"},
        {"\ndefine deny = {\n192.0.2.1,", "f:2: the set has no closing"},
        {"{\"address\":\"192.0.2.1\"}", "\"cidr\""},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_refused(cases[i][0], cases[i][1]);
}

static void host_names_are_never_looked_up(void **state)
{
    g_autoptr(Rules) named = parse("udp port domain\nip proto \\udp\nsrc host 2001:db8::1");

    assert_same(named, "udp port 53\nip proto 17\nsrc host 2001:db8::1");
    /* Every system knows these two, so they show that the name service is off. */
    assert_refused("host localhost", "never looked up");
    assert_refused("host 192.0.2.1 and (port 53) or localhost", "never looked up");
    assert_refused("net loopback", "never looked up");
    assert_null(gethostbyname("localhost"));
}

static void assert_refused_run(const char *head, const char *part, size_t times,
                               const char *message)
{
    g_autoptr(GString) text = g_string_new(head);

    while (times-- > 0)
        g_string_append(text, part);
    assert_refused(text->str, message);
}

static void limits_are_refused(void **state)
{
    assert_refused_run("", "(", LIMIT_NESTING + 1, "nests more than");
    assert_refused_run("port 1", " or 2", 1000, "before optimising");
    assert_refused_run("ip", " or ip", LIMIT_RULE_BYTES / 6 + 1, "longer than 65536");
    assert_refused_run("", "ip\n", LIMIT_COMPILED_RULES + 1, "f:200001: more than");
    assert_refused_run("", "0123456789abcdef", LIMIT_LINE_BYTES / 16 + 1, "longer than 16 MiB");
}

static void files_become_rulesets_that_can_be_cut_anew(void **state)
{
    const char *paths[] = {
        scratch_file("a", "tcp\n\npass ::/0\n", -1), scratch_file("b", "", 0),
        scratch_file("c", "pass elements={ 192.0.2.1,\n192.0.2.3-192.0.2.4 };\nudp", -1), NULL};
    g_autoptr(GError) error = NULL;
    g_autoptr(Rules) rules = rules_read(paths, &error);

    assert_no_error(error);
    g_autofree char *origin = rules_origin(rules, 3), *before = rules_hash(rules);

    assert_true(g_str_has_suffix(origin, "/c:2"));
    assert_string_taken(rules_text(rules, 1), "pass ::/0");
    assert_string_taken(rules_text(rules, 3), "pass 192.0.2.3-192.0.2.4");
    assert_int_equal(rules_action(rules, 4), ACTION_DROP);
    assert_false(rules_witness(rules, 0, &(struct frame){0}));
    assert_int_equal(rules_rulesets(rules), 3);
    assert_int_equal(rules_start(rules, 1), 2);
    assert_int_equal(rules_start(rules, 2), 2);
    assert_int_equal(rules_start(rules, 3), 5);
    assert_false(rules_cut(rules, 6, &error));
    assert_error(&error, STATUS_USAGE, "from 1 to 5");
    assert_true(rules_cut(rules, 3, NULL));
    g_autofree char *after = rules_hash(rules);

    assert_int_equal(rules_start(rules, 1), 1);
    assert_int_equal(rules_start(rules, 2), 3);
    assert_string_not_equal(before, after);
    assert_null(rules_read((const char *[]){SOURCE_DIR, NULL}, &error));
    assert_error(&error, STATUS_USAGE, "Is a directory");
}

static void each_rule_is_compiled_and_run_alone(void **state)
{
    g_autoptr(Rules) rules = parse("ether[70000] = 0\n"
                                   "not udp[2000] = 1\n"
                                   "udp[2000] = 1 or udp\n"
                                   "udp[4:2] / udp[8:2] = 0\n"
                                   "vlan and udp src port 53\n"
                                   "udp src port 53\n");
    g_autoptr(GArray) matches = g_array_new(false, false, sizeof(uint32_t));
    struct blueprint plan = {.protocol = 17, .source_port = 53, .payload_len = 8};
    uint8_t bytes[FRAME_MAX];

    rules_match(rules, &(struct frame){bytes, build_frame(&plan, bytes)}, matches);
    assert_int_equal(matches->len, 2);
    assert_memory_equal(matches->data, ((uint32_t[]){2, 5}), 2 * sizeof(uint32_t));
}

static void published_list_shapes_are_read(void **state)
{
    static const char *const lists[][2] = {
        {"ipset-save.txt", "192.0.2.0/24\n203.0.113.9\n198.51.100.0/25"},
        {"nft-define.nft", "192.0.2.0/24\n198.51.100.10-198.51.100.20\n203.0.113.9"},
        {"object-per-line.json", "192.0.2.0/24\n203.0.113.0/24\n203.0.113.0/24"},
        {"semicolon-comments.txt", "192.0.2.0/24\n192.0.2.128/25\n203.0.113.0/24\n2001:db8::/32"},
    };
    g_autofree char *folder = shared_path("lists");
    g_autofree char *large = g_build_filename(folder, "ipsum.txt", NULL);
    g_autoptr(GArray) ranges = address_list_read(large, NULL);

    assert_int_equal(ranges->len, 120430);
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        g_autofree char *path = g_build_filename(folder, lists[i][0], NULL);
        g_autoptr(Rules) rules = rules_read((const char *[]){path, NULL}, NULL);

        assert_same(rules, lists[i][1]);
    }
}

static void a_list_holds_only_addresses(void **state)
{
    g_autoptr(GError) error = NULL;

    assert_null(address_list_read(scratch_file("l", "drop 192.0.2.1\npass 192.0.2.2", -1), &error));
    assert_error(&error, STATUS_USAGE, "l:2: \"pass 192.0.2.2\" is no address");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_file_reads_the_same_however_it_was_saved),
        cmocka_unit_test(bad_rules_give_file_line_and_cause),
        cmocka_unit_test(host_names_are_never_looked_up),
        cmocka_unit_test(limits_are_refused),
        cmocka_unit_test(files_become_rulesets_that_can_be_cut_anew),
        cmocka_unit_test(each_rule_is_compiled_and_run_alone),
        cmocka_unit_test(published_list_shapes_are_read),
        cmocka_unit_test(a_list_holds_only_addresses),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
