/* Rules that have broken other translators, with the verdicts that are right. */
#include <string.h>

#include "packet/build.h"
#include "support/oracle.h"
#include "support/test.h"

/* Enough other rules that `indexed` builds its tree. None matches an IP frame. */
static const char filler[] = "\narp[7] = 1\narp[7] = 2\narp[7] = 3\narp[7] = 4\narp[7] = 5\n"
                             "arp[7] = 6\narp[7] = 7\n";

/* The whole frame has this verdict, and every shorter one has libpcap's, in every layout. */
static void assert_verdict(const char *text, const struct blueprint *plan, bool dropped)
{
    static const char *const names[] = {"merged", "tail", "calls", "indexed", NULL};
    g_autofree char *file = g_strconcat(text, filler, NULL);
    g_autoptr(Rules) rules = rules_parse("edge", file, strlen(file), NULL);
    g_autoptr(GPtrArray) frames = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    struct agreement agreement = {0};
    uint8_t bytes[FRAME_MAX];
    uint32_t length = build_frame(plan, bytes);

    assert_non_null(rules);
    assert_true(rules_cut(rules, 2, NULL));
    g_ptr_array_add(frames, g_bytes_new(bytes, length));
    oracle_compare(rules, frames, names, &agreement);
    assert_int_equal(agreement.drops, dropped ? 4 : 0);
    while (length-- > FRAME_MIN)
        g_ptr_array_add(frames, g_bytes_new(bytes, length));
    oracle_compare(rules, frames, names, &agreement);
    if (agreement.problem)
        fail_msg("%s", agreement.problem);
}

static void loads_past_the_end_fail_their_rule_alone(void **state)
{
    const struct blueprint udp = {.protocol = 17, .source_port = 53, .payload_len = 30};

    need_root();
    assert_verdict("ether[70000] = 0", &udp, false);
    assert_verdict("ether[40000] = 0 or udp[65530:4] = 0", &udp, false);
    assert_verdict("udp[2000] = 1 or udp", &udp, true);
    assert_verdict("not udp[2000] = 1", &udp, false);
    assert_verdict("not udp[2000] = 1\nudp", &udp, true);
    assert_verdict("vlan and udp src port 53\nudp src port 53", &udp, true);
}

static void computed_offsets(void **state)
{
    const struct blueprint udp = {.protocol = 17, .payload_len = 30, .payload = {[27] = 255}};
    struct blueprint tcp = {
        .protocol = 6, .window = 64 + 21, .payload_len = 9, .payload = {0x16, 1}};
    const char *reloaded = "tcp[(tcp[12] >> 4) * 4] = 0x16 and tcp[tcp[14:2] & 63] = 1";

    need_root();
    assert_verdict("udp[udp[4:2] - 4:2] = 255", &udp, true);
    assert_verdict("udp[udp[4:2] - 400:2] = 0", &udp, false);
    assert_verdict(reloaded, &tcp, true);
    tcp.window = 63;
    assert_verdict(reloaded, &tcp, false);
}

static void arithmetic_is_libpcaps(void **state)
{
    const struct blueprint tcp = {.protocol = 6, .window = 33};

    need_root();
    assert_verdict("tcp[14:2] / tcp[18:2] = 0", &tcp, false);
    assert_verdict("tcp[14:2] % tcp[18:2] = 33", &tcp, false);
    assert_verdict("tcp[18:2] / tcp[14:2] = 0", &tcp, true);
    assert_verdict("tcp[14:2] << tcp[14:2] = 0", &tcp, true);
    assert_verdict("tcp[14:2] - 34 > 0x80000000", &tcp, true);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(loads_past_the_end_fail_their_rule_alone),
        cmocka_unit_test(computed_offsets),
        cmocka_unit_test(arithmetic_is_libpcaps),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
