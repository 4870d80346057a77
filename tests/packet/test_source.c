#include "support/test.h"

#include <pcap/pcap.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "packet/source.h"

#define PCAP(link) "a1b2c3d4 00020004 00000000 00000000 0000ffff " link " "
#define RECORD(captured, len) "00000002 00000003 " captured " " len " "
#define SECTION "0a0d0d0a 0000001c 1a2b3c4d 00010000 ffffffffffffffff 0000001c "
#define INTERFACE(link) "00000001 00000014 " link "0000 00000000 00000014 "
#define PACKET(id) "00000006 00000024 " id " 00000000 00000500 00000002 00000002 45010000 00000024 "
#define STATIONS "020000000001 020000000002 "

static GByteArray *from_hex(const char *hex)
{
    GByteArray *bytes = g_byte_array_new();

    for (; *(hex += strspn(hex, " ")); hex += 2)
        g_byte_array_append(
            bytes, &(uint8_t){g_ascii_xdigit_value(hex[0]) << 4 | g_ascii_xdigit_value(hex[1])}, 1);
    return bytes;
}

static const char *hex_file(const char *hex)
{
    g_autoptr(GByteArray) bytes = from_hex(hex);

    return scratch_file("capture", bytes->len ? (char *)bytes->data : "", bytes->len);
}

/* The account of a whole file, or NULL. */
static json_t *drain(const char *path, GError **error)
{
    g_autoptr(Source) source = source_open((const char *[]){path, NULL}, error);
    struct frame frame;

    while (source && source_next(source, &frame, error))
        assert_in_range(frame.len, FRAME_MIN, FRAME_MAX);
    return *error ? NULL : source_account(source);
}

static void assert_account(const char *path, const char *part)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(json_t) account = drain(path, &error);

    assert_no_error(error);
    g_autofree char *text = json_dumps(account, 0);

    if (!strstr(text, part))
        fail_msg("%s: no %s in %s", path, part, text);
}

static void every_link_and_format_gives_the_ethernet_frame(void **state)
{
    static const struct {
        const char *file, *frame;
        int64_t time_ns;
    } cases[] = {
        {PCAP("00000001") RECORD("0000000f", "00000011") STATIONS "0806 07", STATIONS "0806 070000",
         2000003000},
        {PCAP("24000001") RECORD("00000012", "00000012") STATIONS "0806 11223344", STATIONS "0806",
         2000003000},
        {PCAP("00000065") RECORD("00000001", "00000002") "60", STATIONS "86dd 6000", 2000003000},
        {PCAP("00000000") RECORD("00000005", "00000005") "1e000000 60", STATIONS "86dd 60",
         2000003000},
        {PCAP("0000006c") RECORD("00000005", "00000005") "00000002 45", STATIONS "0800 45",
         2000003000},
        {PCAP("00000071") RECORD("00000011", "00000011") "0001 0001 0006 0a0b0c0d0e0f0000 0800 45",
         "ffffffffffff 0a0b0c0d0e0f 0800 45", 2000003000},
        {PCAP("00000114") RECORD("00000015", "00000015") "86dd 0000 00000002 0001 00 06 "
                                                         "0a0b0c0d0e0f0000 60",
         "020000000001 0a0b0c0d0e0f 86dd 60", 2000003000},
        {"4d3cb2a1 02000400 00000000 00000000 ffff0000 e4000000 "
         "02000000 03000000 01000000 01000000 45",
         STATIONS "0800 45", 2000000003},
        {SECTION INTERFACE("0001") INTERFACE("0065") PACKET("00000001"), STATIONS "0800 4501",
         1280000},
        /* Ticks of 2^-10 s, counted from second 7. */
        {SECTION "00000001 00000028 00650000 00000000 00090001 8a000000 000e0008 0000000000000007 "
                 "00000028 " PACKET("00000000"),
         STATIONS "0800 4501", 8250000000},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Source) source =
            source_open((const char *[]){hex_file(cases[i].file), NULL}, NULL);
        g_autoptr(GByteArray) wanted = from_hex(cases[i].frame);
        struct frame frame = {0};

        assert_true(source && source_next(source, &frame, NULL));
        assert_int_equal(frame.len, wanted->len);
        assert_memory_equal(frame.data, wanted->data, wanted->len);
        assert_int_equal(frame.time_ns, cases[i].time_ns);
        assert_false(source_next(source, &frame, NULL));
    }
}

static void what_is_padded_or_skipped_is_counted(void **state)
{
    static const char *const cases[][2] = {
        {PCAP("00000001") RECORD("0000000e", "00000dc0") STATIONS "0800", "\"padded\": 1"},
        {PCAP("00000001") RECORD("0000000e", "00000dc1") STATIONS "0800", "3520 bytes\": 1"},
        {PCAP("00000065") RECORD("00000001", "00000db3") "45", "3520 bytes\": 1"},
        {PCAP("00000001") RECORD("0000000c", "00000040") STATIONS, "link header\": 1"},
        {PCAP("00000065") RECORD("00000001", "00000001") "15", "Ethernet carries\": 1"},
        {SECTION INTERFACE("0065") INTERFACE("0069") PACKET("00000000") PACKET("00000001"),
         "link type IEEE802_11 (105) are skipped"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_account(hex_file(cases[i][0]), cases[i][1]);
}

static void bad_files_are_refused_by_cause(void **state)
{
    static const char *const cases[][2] = {
        {"", "is empty"},
        {"7564700a", "not a pcap"},
        {"28b52ffd00", "zstd"},
        {"1f8b0800 00000000 0003 ffffffff", "gzip data is damaged"},
        {PCAP("000000ef"), "NFLOG (239)"},
        {PCAP("00000001") RECORD("7fffffff", "7fffffff"), "after packet 0"},
        {SECTION INTERFACE("0069") PACKET("00000000"), "IEEE802_11 (105)"},
        {SECTION INTERFACE("0065") PACKET("00000000") SECTION PACKET("00000000"),
         "after packet 1: a packet is of an unknown interface"},
        {SECTION "00000005 0000000c 00000010", "lengths differ"},
        {SECTION "00000005 00000000 00000000", "impossible"},
        {SECTION INTERFACE("0001") "00000003 00000010 00000040 00000010", "longer than its block"},
    };
    g_autoptr(GError) error = NULL;

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        assert_null(drain(hex_file(cases[i][0]), &error));
        assert_error(&error, STATUS_USAGE, cases[i][1]);
    }
    assert_null(source_open((const char *[]){hex_file(PCAP("00000001")), "/absent", NULL}, &error));
    assert_error(&error, STATUS_USAGE, "cannot read /absent");
}

static void a_file_cut_anywhere_gives_its_whole_packets(void **state)
{
    static const struct {
        const char *hex;
        size_t record;
    } files[] = {
        {PCAP("00000065")
             RECORD("00000002", "00000002") "4501" RECORD("00000002", "00000002") "4501",
         18},
        {SECTION INTERFACE("0065") PACKET("00000000") PACKET("00000000"), 36},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        g_autoptr(GByteArray) bytes = from_hex(files[i].hex);

        for (size_t cut = 0; cut <= files[i].record; cut++)
            assert_account(scratch_file("cut", bytes->data, bytes->len - cut),
                           cut % files[i].record ? "mid-packet; whole packets read from it: 1"
                                                 : "\"notes\": []");
        /* Flushed but never closed, as by a capture that was killed. */
        const char *path = scratch_file("cut.gz", "", 0);
        gzFile file = gzopen(path, "wb");

        gzwrite(file, bytes->data, bytes->len);
        gzflush(file, Z_SYNC_FLUSH);
        assert_account(path, "mid-packet; whole packets read from it: 2");
        gzclose(file);
        assert_account(path, "\"notes\": []");
    }
}

/* Where libpcap can read a file, the frames and times are the same. Returns how many it read. */
static size_t compare_with_libpcap(const char *path)
{
    char message[PCAP_ERRBUF_SIZE];
    pcap_t *pcap =
        pcap_open_offline_with_tstamp_precision(path, PCAP_TSTAMP_PRECISION_NANO, message);
    g_autoptr(Source) source = source_open((const char *[]){path, NULL}, NULL);
    struct pcap_pkthdr *header;
    const uint8_t *data;
    struct frame frame;
    size_t count = 0;

    while (pcap && pcap_datalink(pcap) == DLT_EN10MB && pcap_next_ex(pcap, &header, &data) == 1) {
        if (header->len > FRAME_MAX)
            continue;
        assert_true(source_next(source, &frame, NULL));
        assert_int_equal(frame.len, header->len);
        assert_memory_equal(frame.data, data, header->caplen);
        assert_int_equal(frame.time_ns, header->ts.tv_sec * 1000000000 + header->ts.tv_usec);
        count++;
    }
    g_clear_pointer(&pcap, pcap_close);
    return count;
}

static void real_captures_read_as_in_libpcap(void **state)
{
    static const char *const folders[] = {"attacks", "formats", "pcapng"};

    for (size_t i = 0; i < G_N_ELEMENTS(folders); i++) {
        g_autofree char *folder = shared_path(folders[i]);
        g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
        size_t count = 0;

        for (const char *name; (name = g_dir_read_name(dir));) {
            g_autofree char *path = g_build_filename(folder, name, NULL);

            count += compare_with_libpcap(path);
        }
        assert_true(count > 0);
    }
}

static unsigned count_blocks(const char *description, const char *label)
{
    const char *found = strstr(description, label);

    return found ? strtoul(found + strlen(label), NULL, 10) : 0;
}

static void pcapng_files_give_the_packets_they_describe(void **state)
{
    g_autofree char *folder = shared_path("pcapng");
    g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);

    for (const char *name; (name = g_dir_read_name(dir));) {
        g_autofree char *path = g_build_filename(folder, name, NULL), *text = NULL;

        if (!g_str_has_suffix(name, ".txt"))
            continue;
        assert_true(g_file_get_contents(path, &text, NULL, NULL));
        g_autofree char *capture = g_strdup_printf("%.*spcapng", (int)strlen(path) - 3, path);
        g_autofree char *wanted = g_strdup_printf(
            "\"packets\": %u,", count_blocks(text, "EPB:") + count_blocks(text, "SPB:"));

        assert_account(capture, wanted);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_link_and_format_gives_the_ethernet_frame),
        cmocka_unit_test(what_is_padded_or_skipped_is_counted),
        cmocka_unit_test(bad_files_are_refused_by_cause),
        cmocka_unit_test(a_file_cut_anywhere_gives_its_whole_packets),
        cmocka_unit_test(real_captures_read_as_in_libpcap),
        cmocka_unit_test(pcapng_files_give_the_packets_they_describe),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
