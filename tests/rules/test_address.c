#include "support/test.h"

#include <pcap/pcap.h>

#include "packet/build.h"
#include "rules/compile.h"

/* Words at and near the extremes, so that ranges overlap and share words. */
static unsigned __int128 random_address(GRand *rand, unsigned bits)
{
    static const uint32_t words[] = {0, 1, 0x7fffffff, 0x80000000, 0xfffffffe, 0xffffffff};
    unsigned __int128 address = 0;

    for (unsigned i = 0; i < bits / 32; i++) {
        size_t choice = g_rand_int_range(rand, 0, G_N_ELEMENTS(words) + 1);

        address = address << 32 | (choice < G_N_ELEMENTS(words) ? words[choice] : g_rand_int(rand));
    }
    return address;
}

static struct address_range random_range(GRand *rand)
{
    uint8_t bits = g_rand_boolean(rand) ? 32 : 128;
    unsigned __int128 a = random_address(rand, bits), b = random_address(rand, bits);
    unsigned __int128 host = ((unsigned __int128)1 << g_rand_int_range(rand, 0, bits)) - 1;

    if (g_rand_boolean(rand))
        return (struct address_range){a & ~host, a | host, bits};
    return (struct address_range){MIN(a, b), MAX(a, b), bits};
}

static void a_range_splits_into_the_fewest_prefixes(void **state)
{
    g_autoptr(GRand) rand = g_rand_new_with_seed(1);

    for (int round = 0; round < 2000; round++) {
        g_autoptr(GArray) prefixes = g_array_new(false, false, sizeof(struct address_range));
        struct address_range range =
            round ? random_range(rand) : (struct address_range){0, -1, 128};

        address_range_split(&range, prefixes);
        struct address_range *parts = (struct address_range *)prefixes->data;

        assert_true(parts[0].first == range.first && parts[prefixes->len - 1].last == range.last);
        for (guint i = 0; i < prefixes->len; i++)
            assert_true(address_prefix_length(&parts[i]) >= 0);
        for (guint i = 1; i < prefixes->len; i++) {
            struct address_range both = {parts[i - 1].first, parts[i].last, range.bits};

            assert_true(parts[i].first == parts[i - 1].last + 1);
            assert_int_equal(address_prefix_length(&both), -1);
        }
    }
}

static void a_prefix_compiles_as_libpcap_compiles_it(void **state)
{
    static const char *const prefixes[] = {"192.0.2.0/24", "192.0.2.7/32", "2001:db8::/32",
                                           "2001:db8:80::/41", "2001:db8::1/128"};

    for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++) {
        struct address_range range;
        struct classic code;

        assert_true(address_range_parse(prefixes[i], &range, NULL));
        g_autofree char *text =
            g_strdup_printf("%s src net %s", range.bits == 32 ? "ip" : "ip6", prefixes[i]);
        g_autoptr(GArray) wanted = expression_compile(text, NULL);

        range_compile(&range, &code);
        assert_int_equal(code.count, wanted->len);
        assert_memory_equal(code.insns, wanted->data, code.count * sizeof(*code.insns));
    }
}

/* The index agrees with a scan by the interpreter, and on a whole header with plain arithmetic. */
static void check_frame(const struct rules *rules, const struct address_range *ranges,
                        const struct blueprint *plan, uint32_t len)
{
    g_autoptr(GArray) matches = g_array_new(false, false, sizeof(uint32_t));
    uint8_t bytes[FRAME_MAX];
    guint found = 0;

    build_frame(plan, bytes);
    rules_match(rules, &(struct frame){bytes, len}, matches);
    for (uint32_t i = 0; i < rules_count(rules); i++) {
        struct classic code;

        rules_code(rules, i, &code);
        bool match = bpf_filter((const struct bpf_insn *)code.insns, bytes, len, len);

        if (len >= 38)
            assert_int_equal(match, plan->ipv6 == (ranges[i].bits == 128) &&
                                        plan->source >= ranges[i].first &&
                                        plan->source <= ranges[i].last);
        if (match)
            assert_true(found < matches->len && g_array_index(matches, uint32_t, found++) == i);
    }
    assert_int_equal(found, matches->len);
}

static void overlapping_ranges_match_exactly_their_sources(void **state)
{
    g_autoptr(GRand) rand = g_rand_new_with_seed(2);
    g_autoptr(GString) file = g_string_new("");
    struct address_range ranges[400];

    for (size_t i = 0; i < G_N_ELEMENTS(ranges); i++) {
        struct classic code;

        ranges[i] = random_range(rand);
        range_compile(&ranges[i], &code);
        assert_true(classic_validate(code.insns, code.count, NULL));
        g_autofree char *text = address_range_text(&ranges[i]);

        g_string_append_printf(file, "%s\n", text);
    }
    g_autoptr(Rules) rules = rules_parse("list", file->str, file->len, NULL);

    for (size_t i = 0; i < G_N_ELEMENTS(ranges) * 4; i++) {
        const struct address_range *range = &ranges[i / 4];
        struct blueprint plan = {.ipv6 = range->bits == 128};

        plan.source = i % 4 < 2 ? range->first - i % 2 : range->last + i % 2;
        plan.source = plan.ipv6 ? plan.source : (uint32_t)plan.source;
        check_frame(rules, ranges, &plan, 60);
        check_frame(rules, ranges, &plan, g_rand_int_range(rand, FRAME_MIN, 39));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_range_splits_into_the_fewest_prefixes),
        cmocka_unit_test(a_prefix_compiles_as_libpcap_compiles_it),
        cmocka_unit_test(overlapping_ranges_match_exactly_their_sources),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
