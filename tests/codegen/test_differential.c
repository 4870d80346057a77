/* Every layout against libpcap, in the kernel. DROPBENCH_SCALE=N runs N times as many cases. */
#include <stdlib.h>
#include <string.h>

#include "support/oracle.h"
#include "support/random.h"
#include "support/test.h"

static const char *const all[] = {"merged", "tail", "tail-indirect", "calls", "indexed", NULL};
static const char *const two[] = {"merged", "indexed", NULL};
static const char *const indexed[] = {"indexed", NULL};

static int scale(void)
{
    return (int)g_ascii_strtoull(g_getenv("DROPBENCH_SCALE") ? g_getenv("DROPBENCH_SCALE") : "1",
                                 NULL, 10);
}

static GPtrArray *new_frames(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
}

static void compare(const char *text, size_t rulesets, const GPtrArray *frames,
                    const char *const *names, struct agreement *agreement)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Rules) rules = rules_parse("random", text, strlen(text), &error);

    assert_no_error(error);
    assert_true(rules_cut(rules, rulesets, NULL));
    oracle_compare(rules, frames, names, agreement);
    if (agreement->problem) {
        print_error("%s\n", agreement->problem);
        fail();
    }
}

/* A test in which nearly all packets go one way would prove little. */
static void assert_both_verdicts(const struct agreement *agreement)
{
    print_message("%" G_GUINT64_FORMAT " verdicts, %" G_GUINT64_FORMAT " drops\n",
                  agreement->verdicts, agreement->drops);
    assert_in_range(agreement->drops, agreement->verdicts / 10, agreement->verdicts * 9 / 10);
}

/* libpcap refuses some random rules, such as those that can never match. */
static void add_rule(GRand *random, GBytes *frame, bool may_pass, GString *file)
{
    g_autoptr(GString) line = g_string_new(NULL);

    for (bool valid = false; !valid;) {
        g_string_assign(line, may_pass && g_rand_boolean(random) ? "pass " : "");
        if (frame)
            random_expression(random, frame, line);
        else
            random_bytecode(random, line);
        g_autoptr(Rules) rules = rules_parse("line", line->str, line->len, NULL);

        valid = rules;
    }
    g_string_append_printf(file, "%s\n", line->str);
}

static void single_rules(bool bytecode)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    struct agreement agreement = {0};

    need_root();
    for (int round = 0; round < 400 * scale(); round++) {
        g_autoptr(GString) file = g_string_new(NULL);
        g_autoptr(GPtrArray) frames = new_frames();

        for (int i = 0; i < (bytecode ? 4 : 1); i++) {
            g_autoptr(GBytes) frame = random_frame(random);

            random_near_misses(random, frame, bytecode ? 20 : 200, bytecode ? 20 : 150, frames);
        }
        add_rule(random, bytecode ? NULL : frames->pdata[0], false, file);
        compare(file->str, 1, frames, two, &agreement);
    }
    assert_both_verdicts(&agreement);
}

static void random_expressions_agree_at_every_length(void **state)
{
    single_rules(false);
}

static void random_bytecode_agrees(void **state)
{
    single_rules(true);
}

static void overlapping_rulesets_agree(void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    struct agreement agreement = {0};

    need_root();
    for (int round = 0; round < 30 * scale(); round++) {
        g_autoptr(GString) file = g_string_new(NULL);
        g_autoptr(GPtrArray) frames = new_frames();
        int count = 3 << g_rand_int_range(random, 0, 7);

        for (int i = 0; i < count; i += 2) {
            g_autoptr(GBytes) frame = random_frame(random);

            random_near_misses(random, frame, 1500 / count, 500 / count, frames);
            add_rule(random, frame, round % 3, file);
            add_rule(random, i % 16 == 14 ? NULL : frame, round % 3, file);
        }
        compare(file->str, 3, frames, round % 5 ? two : all, &agreement);
    }
    assert_both_verdicts(&agreement);
}

static void append_address(GString *file, const uint8_t *bytes, bool six, int length)
{
    for (int i = 0; i < (six ? 16 : 4); i++) {
        unsigned byte = bytes[i] & 0xff00 >> CLAMP(length - 8 * i, 0, 8);

        if (six)
            g_string_append_printf(file, "%s%02x", i && i % 2 == 0 ? ":" : "", byte);
        else
            g_string_append_printf(file, "%s%u", i ? "." : "", byte);
    }
    g_string_append_printf(file, "/%d", length);
}

/* Enough rules of one shape for every kind of table: nested prefixes, and flows. */
static void tables_agree(void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    struct agreement agreement = {0};

    need_root();
    for (int round = 0; round < 4 * scale(); round++) {
        g_autoptr(GString) file = g_string_new(NULL);
        g_autoptr(GPtrArray) frames = new_frames();

        for (int i = 0; i < 8000; i++) {
            g_autoptr(GBytes) frame = random_frame(random);
            const uint8_t *bytes = g_bytes_get_data(frame, NULL);
            bool six = bytes[12] == 0x86, flow = !six && round % 4 >= 2;

            random_near_misses(random, frame, 3, 1, frames);
            g_string_append(file, round % 2 && g_rand_boolean(random) ? "pass " : "");
            g_string_append(file, flow ? "ip src net " : "");
            append_address(file, bytes + (six ? 22 : 26), six,
                           flow ? 32 : g_rand_int_range(random, 26, six ? 129 : 33));
            if (flow)
                g_string_append_printf(file, " and ip[16] = %u and ip[4] >= %u", bytes[30],
                                       bytes[18]);
            g_string_append_c(file, '\n');
        }
        compare(file->str, 1, frames, indexed, &agreement);
    }
    assert_both_verdicts(&agreement);
}

/* Ranges that all overlap fit no switch, and 15 tests a rule strain the verifier. */
static void rules_that_overlap_badly_still_load(void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    struct agreement agreement = {0};
    static const int counts[] = {80, 600, 5000};

    need_root();
    for (size_t size = 0; size < G_N_ELEMENTS(counts); size++) {
        g_autoptr(GString) file = g_string_new(NULL);
        g_autoptr(GPtrArray) frames = new_frames();

        for (int i = 0; i < counts[size]; i++) {
            g_autoptr(GBytes) frame = random_frame(random);
            const uint8_t *bytes = g_bytes_get_data(frame, NULL);

            if (i % (counts[size] / 80) == 0)
                random_near_misses(random, frame, 8, 2, frames);
            for (int at = 20; at < 50; at += 2)
                g_string_append_printf(
                    file, "%sether[%d:2] %s %u", at > 20 ? " and " : "", at,
                    bytes[at] < 2 ? "<=" : ">=", MAX(bytes[at] << 8 | bytes[at + 1], 1));
            g_string_append_c(file, '\n');
        }
        compare(file->str, 4, frames, all, &agreement);
    }
    assert_both_verdicts(&agreement);
}

/* One rule whose code is longer than a jump can reach, with the match at either end. */
static void long_jumps_do_not_wrap(void **state)
{
    g_autoptr(GString) file = g_string_new("4003,48 0 0 1,21 1 0 7,5 0 0 3999");
    g_autoptr(GPtrArray) frames = new_frames();
    struct agreement agreement = {0};

    need_root();
    for (int i = 0; i < 1333; i++)
        g_string_append(file, ",48 0 0 2,7 0 0 0,80 0 0 3");
    g_string_append(file, ",22 0 0 0\n");
    for (int i = 0; i < 16; i++) {
        uint8_t bytes[60] = {[12] = 8, [14] = 0x45, 7 + i % 2, i & 2 ? 50 : 0, i & 4};

        g_ptr_array_add(frames, g_bytes_new(bytes, sizeof(bytes)));
    }
    compare(file->str, 1, frames, two, &agreement);
    assert_int_equal(agreement.drops, 2 * (8 + 2));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_expressions_agree_at_every_length),
        cmocka_unit_test(random_bytecode_agrees),
        cmocka_unit_test(overlapping_rulesets_agree),
        cmocka_unit_test(tables_agree),
        cmocka_unit_test(rules_that_overlap_badly_still_load),
        cmocka_unit_test(long_jumps_do_not_wrap),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
