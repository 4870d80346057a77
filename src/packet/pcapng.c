/* libpcap's reader stops at a second link type, snap length or byte order, so this is our own. */
#include "packet/capture.h"

enum {
    BLOCK_INTERFACE = 1,
    BLOCK_OLD_PACKET = 2,
    BLOCK_SIMPLE_PACKET = 3,
    BLOCK_PACKET = 6,
    BLOCK_SECTION = 0x0a0d0d0a,
    BLOCK_FRAMING = 12, /* the type, and the length before and after the body */
    BYTE_ORDER_MARK = 0x1a2b3c4d,
    OPTION_END = 0,
    OPTION_PACKET_FLAGS = 2,
    OPTION_RESOLUTION = 9,
    OPTION_FCS = 13,
    OPTION_TIME_OFFSET = 14,
};

struct span {
    const uint8_t *at;
    size_t size;
};

/* Where the value of the option with this code and size lies, or NULL. The options begin at
 * `start`, rounded up to a word. */
static const uint8_t *find_option(const struct capture *capture, struct span body, size_t start,
                                  uint16_t code, size_t size)
{
    for (size_t at = (start + 3) & ~3UL; at + 4 + size <= body.size;) {
        uint16_t found = capture_number(capture, body.at + at, 2);
        size_t length = capture_number(capture, body.at + at + 2, 2);

        if (found == OPTION_END)
            break;
        if (found == code && length == size)
            return body.at + at + 4;
        at += 4 + ((length + 3) & ~3UL);
    }
    return NULL;
}

static bool read_section(struct capture *capture, struct span body, GError **error)
{
    if (body.size < 16 || capture_number(capture, body.at, 4) != BYTE_ORDER_MARK ||
        capture_number(capture, body.at + 4, 2) != 1)
        return capture_damaged(capture, "a section is not of pcapng version 1", error);
    g_array_set_size(capture->interfaces, 0);
    return true;
}

static bool read_interface(struct capture *capture, struct span body, GError **error)
{
    if (body.size < 8)
        return capture_damaged(capture, "an interface block is too short", error);
    if (capture->interfaces->len == CAPTURE_MAX_INTERFACES)
        return capture_damaged(capture, "a section has more than 65536 interfaces", error);

    const uint8_t *resolution = find_option(capture, body, 8, OPTION_RESOLUTION, 1);
    const uint8_t *fcs = find_option(capture, body, 8, OPTION_FCS, 1);
    const uint8_t *offset = find_option(capture, body, 8, OPTION_TIME_OFFSET, 8);
    uint8_t power = resolution ? *resolution : 6;
    struct interface interface = {
        .linktype = capture_number(capture, body.at, 2),
        .snaplen = capture_number(capture, body.at + 4, 4),
        .fcs = !fcs       ? 0
               : *fcs < 8 ? *fcs
                          : *fcs / 8, /* writers give bytes or bits */
        .ticks_per_second = 1,
        .offset_seconds = offset ? (int64_t)capture_number(capture, offset, 8) : 0,
    };

    for (int i = 0; i < (power & 0x7f); i++)
        if (!g_uint64_checked_mul(&interface.ticks_per_second, interface.ticks_per_second,
                                  power & 0x80 ? 2 : 10))
            interface.ticks_per_second = UINT64_MAX;
    g_array_append_val(capture->interfaces, interface);
    return true;
}

static bool read_packet(struct capture *capture, uint32_t type, struct span body,
                        struct record *record, GError **error)
{
    bool simple = type == BLOCK_SIMPLE_PACKET;
    size_t header = simple ? 4 : 20;

    if (body.size < header)
        return capture_damaged(capture, "a packet block is too short", error);
    uint32_t id = simple ? 0 : capture_number(capture, body.at, type == BLOCK_PACKET ? 4 : 2);

    if (id >= capture->interfaces->len)
        return capture_damaged(capture, "a packet is of an unknown interface", error);
    const struct interface *interface = &g_array_index(capture->interfaces, struct interface, id);

    record->data = body.at + header;
    record->len = capture_number(capture, record->data - 4, 4);
    record->captured = simple ? MIN(record->len, interface->snaplen ?: UINT32_MAX)
                              : capture_number(capture, body.at + 12, 4);
    if (record->captured > body.size - header)
        return capture_damaged(capture, "a packet is longer than its block", error);
    if (simple) {
        capture_stamp(capture, interface, 0, record);
        record->time_ns = 0;
        return true;
    }
    const uint8_t *flags =
        find_option(capture, body, header + record->captured, OPTION_PACKET_FLAGS, 4);

    capture_stamp(capture, interface,
                  capture_number(capture, body.at + 4, 4) << 32 |
                      capture_number(capture, body.at + 8, 4),
                  record);
    if (flags)
        record->fcs = (capture_number(capture, flags, 4) >> 5 & 0xf) ?: record->fcs;
    return true;
}

static bool read_block(struct capture *capture, uint32_t *type, struct span *body, GError **error)
{
    const uint8_t *at;

    if (stream_peek(capture->stream, BLOCK_FRAMING, &at, error) < BLOCK_FRAMING)
        return false;
    *type = capture_number(capture, at, 4);
    if (*type == BLOCK_SECTION)
        capture->big_endian = bytes_get_be(at + 8, 4) == BYTE_ORDER_MARK;
    size_t size = capture_number(capture, at + 4, 4);

    if (size < BLOCK_FRAMING || size % 4 || size > CAPTURE_MAX_RECORD)
        return capture_damaged(capture, "a block's length is impossible or over 16 MiB", error);
    if (stream_peek(capture->stream, size, &at, error) < size)
        return false;
    if (capture_number(capture, at + size - 4, 4) != size)
        return capture_damaged(capture, "a block's two lengths differ", error);
    stream_advance(capture->stream, size);
    *body = (struct span){at + 8, size - BLOCK_FRAMING};
    return true;
}

bool pcapng_next(struct capture *capture, struct record *record, GError **error)
{
    struct span body = {0};
    uint32_t type;

    while (read_block(capture, &type, &body, error)) {
        if (type == BLOCK_PACKET || type == BLOCK_SIMPLE_PACKET || type == BLOCK_OLD_PACKET)
            return read_packet(capture, type, body, record, error);
        if (type == BLOCK_SECTION && !read_section(capture, body, error))
            break;
        if (type == BLOCK_INTERFACE && !read_interface(capture, body, error))
            break;
    }
    return false;
}
