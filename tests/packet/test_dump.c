#include "support/test.h"

#include <string.h>

#include "base/child.h"
#include "packet/dump.h"
#include "packet/source.h"

static struct dump *dump_synthetic(const char *path)
{
    g_autoptr(Source) source = source_synthetic();
    struct dump *dump = dump_open(path, NULL);
    struct frame frame;

    assert_non_null(dump);
    for (int64_t i = 0; source_next(source, &frame, NULL); i++) {
        frame.time_ns = i * 1000000007;
        dump_write(dump, &frame);
    }
    return dump;
}

static void frames_read_back_from_several_files(void **state)
{
    const char *path = scratch_file("frames", "", 0);
    g_autoptr(Dump) dump = dump_synthetic(path);
    struct frame frame = {0}, wanted;

    assert_true(dump_finish(dump, NULL));
    g_autoptr(Source) source = source_open((const char *[]){path, path, NULL}, NULL);

    for (int file = 0; file < 2; file++) {
        g_autoptr(Source) synthetic = source_synthetic();

        for (int64_t i = 0; i < SOURCE_SYNTHETIC_FRAMES; i++) {
            assert_true(source_next(synthetic, &wanted, NULL) && source_next(source, &frame, NULL));
            assert_int_equal(frame.len, wanted.len);
            assert_memory_equal(frame.data, wanted.data, frame.len);
            assert_int_equal(frame.time_ns, i * 1000000007);
        }
    }
    assert_false(source_next(source, &frame, NULL));
}

static void tcpdump_finds_the_synthetic_attacks_well_formed(void **state)
{
    static const char *const present[] = {"Flags [S],", "Flags [S.],", "RRSIG?", "NTPv2",
                                          ".11211 >",   "flags [+]",   "IP6",    "(correct)",
                                          "udp sum ok", "offset 2960"};
    static const char *const absent[] = {"incorrect", "bad cksum", "bad udp cksum"};
    const char *path = scratch_file("synthetic", "", 0);
    g_autoptr(Dump) dump = dump_synthetic(path);
    g_autoptr(GError) error = NULL;
    g_autofree char *output = NULL;

    assert_true(dump_finish(dump, NULL));
    child_run((const char *[]){"tcpdump", "-nvvr", path, NULL}, NULL, 120, &output, &error);
    assert_no_error(error);
    for (size_t i = 0; i < G_N_ELEMENTS(present); i++)
        if (!strstr(output, present[i]))
            fail_msg("no packet shows %s", present[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(absent); i++)
        assert_null(strstr(output, absent[i]));
}

static void a_failed_dump_is_reported_and_replaces_nothing(void **state)
{
    const char *path = scratch_file("old", "old", -1);
    g_autoptr(Dump) full = dump_synthetic("/dev/full");
    g_autoptr(GError) error = NULL;
    g_autofree char *kept = NULL;

    dump_free(dump_synthetic(path));
    assert_true(g_file_get_contents(path, &kept, NULL, NULL));
    assert_string_equal(kept, "old");
    assert_false(dump_finish(full, &error));
    assert_error(&error, STATUS_FAILED, "No space left");
    assert_null(dump_open("/absent/frames", &error));
    assert_error(&error, STATUS_FAILED, "cannot write /absent/frames");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(frames_read_back_from_several_files),
        cmocka_unit_test(tcpdump_finds_the_synthetic_attacks_well_formed),
        cmocka_unit_test(a_failed_dump_is_reported_and_replaces_nothing),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
