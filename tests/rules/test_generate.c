#include "support/test.h"

#include "packet/build.h"
#include "packet/source.h"
#include "rules/rules.h"

static struct rules *generate(const char *kind, size_t count, uint32_t seed)
{
    g_autoptr(GError) error = NULL;
    struct rules *rules = rules_generate(kind, count, seed, &error);

    assert_no_error(error);
    assert_int_equal(rules_count(rules), count);
    return rules;
}

static void assert_passes(const struct rules *rules, const struct frame *frame)
{
    g_autoptr(GArray) matches = g_array_new(false, false, sizeof(uint32_t));

    rules_match(rules, frame, matches);
    if (matches->len)
        fail_msg("matched: %s", rules_text(rules, g_array_index(matches, uint32_t, 0)));
}

static void assert_all_pass(const struct rules *rules, struct source *source)
{
    struct frame frame;
    size_t frames = 0;

    for (; source_next(source, &frame, NULL); frames++)
        assert_passes(rules, &frame);
    assert_true(frames > 3000);
    source_free(source);
}

static void each_rule_is_distinct_and_matches_its_witness(void **state)
{
    for (size_t k = 0; rules_kind_name(k); k++) {
        g_autoptr(Rules) rules = generate(rules_kind_name(k), 600, 7);
        g_autoptr(GArray) matches = g_array_new(false, false, sizeof(uint32_t));
        struct frame frame;

        for (size_t i = 0; i < rules_count(rules); i++) {
            assert_true(rules_witness(rules, i, &frame));
            rules_match(rules, &frame, matches);
            assert_int_equal(matches->len, 1);
            assert_int_equal(g_array_index(matches, uint32_t, 0), i);
        }
    }
}

static void no_rule_matches_a_synthetic_frame(void **state)
{
    for (size_t k = 0; rules_kind_name(k); k++) {
        g_autoptr(Rules) rules = generate(rules_kind_name(k), 700, k + 1);

        assert_all_pass(rules, source_synthetic());
    }
}

static void the_default_rules_pass_the_real_attacks(void **state)
{
    g_autofree char *folder = shared_path("attacks");
    g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);

    for (const char *name; (name = g_dir_read_name(dir));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);

        for (size_t k = 0; rules_kind_name(k); k++) {
            g_autoptr(Rules) rules = generate(rules_kind_name(k), 600, 1);

            assert_all_pass(rules, source_open((const char *[]){path, NULL}, NULL));
        }
    }
}

static void no_rule_matches_a_lab_flow(void **state)
{
    static const uint32_t networks[] = {0x0a000000, 0xac100000, 0xc0a80000, 0xc6120000,
                                        0x64400000, 0xc0000200, 0xa9fe0000};
    g_autoptr(Rules) rules = generate("mixed", 7000, 3);
    uint8_t bytes[FRAME_MAX];

    for (size_t i = 0; i < G_N_ELEMENTS(networks) * 44; i++) {
        struct blueprint plan = {.source = networks[i / 44] + 1,
                                 .destination = networks[i / 44] + 2,
                                 .protocol = i % 4 ? 6 : 17,
                                 .ttl = 64,
                                 .fragment = 0x4000,
                                 .source_port = 40000 + i,
                                 .destination_port = 5201,
                                 .tcp_flags = 2,
                                 .option_words = 5,
                                 .mss = 1460,
                                 .window = 1460 * (i % 44 + 1)};

        assert_passes(rules, &(struct frame){bytes, build_frame(&plan, bytes)});
    }
}

static void a_short_list_starts_a_long_one_and_reads_back(void **state)
{
    g_autoptr(Rules) few = generate("mixed", 50, 9);
    g_autoptr(Rules) many = generate("mixed", 200, 9);
    g_autoptr(Rules) other = generate("mixed", 50, 10);
    g_autoptr(GString) file = g_string_new("");

    for (size_t i = 0; i < rules_count(few); i++) {
        g_autofree char *text = rules_text(many, i);

        g_string_append_printf(file, "%s\n", text);
    }
    g_autoptr(Rules) read = rules_parse("printed", file->str, file->len, NULL);
    g_autofree char *hash = rules_hash(few), *read_hash = rules_hash(read);
    g_autofree char *other_hash = rules_hash(other), *origin = rules_origin(few, 3);

    assert_string_equal(hash, read_hash);
    assert_string_not_equal(hash, other_hash);
    assert_string_equal(origin, "syn");
}

static void bad_requests_are_refused(void **state)
{
    g_autoptr(GError) error = NULL;

    assert_null(rules_generate("flood", 1, 1, &error));
    assert_error(&error, STATUS_USAGE, "choose from flow, prefix");
    assert_null(rules_generate("dns", SIZE_MAX, 1, &error));
    assert_error(&error, STATUS_USAGE, "200000");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_rule_is_distinct_and_matches_its_witness),
        cmocka_unit_test(no_rule_matches_a_synthetic_frame),
        cmocka_unit_test(the_default_rules_pass_the_real_attacks),
        cmocka_unit_test(no_rule_matches_a_lab_flow),
        cmocka_unit_test(a_short_list_starts_a_long_one_and_reads_back),
        cmocka_unit_test(bad_requests_are_refused),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
