#include "packet/capture.h"

#include <inttypes.h>
#include <string.h>

enum {
    PCAP_HEADER = 24,
    PCAP_MAX_PACKET = 1 << 20, /* twice what BIG TCP can make */
    PCAP_HAS_FCS = 1 << 26,
};

void capture_stamp(struct capture *capture, const struct interface *interface, uint64_t ticks,
                   struct record *record)
{
    __int128 ns = (unsigned __int128)ticks * 1000000000 / interface->ticks_per_second;

    ns += (__int128)interface->offset_seconds * 1000000000;
    record->time_ns = ns > 0 && ns <= INT64_MAX ? (int64_t)ns : 0;
    record->linktype = interface->linktype;
    record->fcs = interface->fcs;
    capture->packets++;
}

bool capture_damaged(const struct capture *capture, const char *cause, GError **error)
{
    return error_set(error, STATUS_USAGE,
                     "%s is damaged after packet %" PRIu64 ": %s; copy it again, or repair it "
                     "with pcapfix",
                     stream_name(capture->stream), capture->packets, cause);
}

static bool pcap_next(struct capture *capture, struct record *record, GError **error)
{
    const struct interface *interface = (struct interface *)capture->interfaces->data;
    size_t size = capture->record_header;
    const uint8_t *at;

    if (stream_peek(capture->stream, size, &at, error) < size)
        return false;
    record->captured = capture_number(capture, at + 8, 4);
    record->len = capture_number(capture, at + 12, 4);
    if (record->captured > PCAP_MAX_PACKET)
        return capture_damaged(capture, "a packet's length is impossible", error);
    size += record->captured;
    if (stream_peek(capture->stream, size, &at, error) < size)
        return false;
    stream_advance(capture->stream, size);
    record->data = at + capture->record_header;
    capture_stamp(capture, interface,
                  capture_number(capture, at, 4) * interface->ticks_per_second +
                      capture_number(capture, at + 4, 4),
                  record);
    return true;
}

static bool pcap_start(struct capture *capture, const uint8_t *header)
{
    static const struct {
        uint32_t magic, ticks_per_second, record_header;
    } variants[] = {
        {0xa1b2c3d4, 1000000, 16}, {0xa1b23c4d, 1000000000, 16}, {0xa1b2cd34, 1000000, 24}};

    capture->big_endian = header[0] == 0xa1;
    for (size_t i = 0; i < G_N_ELEMENTS(variants); i++) {
        if (capture_number(capture, header, 4) != variants[i].magic)
            continue;
        uint32_t link = capture_number(capture, header + 20, 4);
        struct interface interface = {.linktype = link & 0xffff,
                                      .fcs = link & PCAP_HAS_FCS ? (link >> 28) * 2 : 0,
                                      .ticks_per_second = variants[i].ticks_per_second};

        g_array_append_val(capture->interfaces, interface);
        capture->record_header = variants[i].record_header;
        capture->next = pcap_next;
        stream_advance(capture->stream, PCAP_HEADER);
        return true;
    }
    return false;
}

static bool refuse(const char *name, const uint8_t *header, size_t size, GError **error)
{
    static const char *const packers[][2] = {
        {"\x28\xb5\x2f\xfd", "zstd"}, {"\xfd\x37zXZ", "xz"}, {"BZh", "bzip2"},
        {"\x04\x22\x4d\x18", "lz4"},  {"PK\x03\x04", "zip"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(packers); i++)
        if (size >= strlen(packers[i][0]) && !memcmp(header, packers[i][0], strlen(packers[i][0])))
            return error_set(error, STATUS_USAGE,
                             "%s is packed with %s; unpack it, or pipe it in and name it -", name,
                             packers[i][1]);
    return error_set(error, STATUS_USAGE, "%s is %s; give a capture as `tcpdump -w` writes it",
                     name, size ? "not a pcap or pcapng file" : "empty");
}

struct capture *capture_open(const char *path, GError **error)
{
    g_autoptr(Capture) capture = g_new0(struct capture, 1);
    GError *failure = NULL;
    const uint8_t *header;

    capture->interfaces = g_array_new(false, false, sizeof(struct interface));
    capture->stream = stream_open(path, error);
    if (!capture->stream)
        return NULL;
    size_t size = stream_peek(capture->stream, PCAP_HEADER, &header, &failure);

    if (failure)
        g_propagate_error(error, failure);
    else if (size == PCAP_HEADER && !memcmp(header, "\n\r\r\n", 4))
        capture->next = pcapng_next;
    else if (size < PCAP_HEADER || !pcap_start(capture, header))
        refuse(stream_name(capture->stream), header, size, error);
    return capture->next ? g_steal_pointer(&capture) : NULL;
}

void capture_free(struct capture *capture)
{
    if (!capture)
        return;
    stream_free(capture->stream);
    g_array_unref(capture->interfaces);
    g_free(capture);
}
