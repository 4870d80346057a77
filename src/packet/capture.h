/* The packets of one pcap or pcapng file, as they were recorded. */
#pragma once

#include "packet/bytes.h"
#include "packet/stream.h"

enum {
    CAPTURE_MAX_RECORD = 16 << 20,
    CAPTURE_MAX_INTERFACES = 65536,
};

struct record {
    const uint8_t *data; /* holds until the next record */
    uint32_t captured, len;
    uint16_t linktype;
    uint8_t fcs; /* bytes of frame checksum that `len` counts */
    int64_t time_ns;
};

struct interface {
    uint16_t linktype;
    uint8_t fcs;
    uint32_t snaplen;
    uint64_t ticks_per_second;
    int64_t offset_seconds;
};

struct capture {
    struct stream *stream;
    /* False at the end, and then `error` is set if it failed. */
    bool (*next)(struct capture *capture, struct record *record, GError **error);
    bool big_endian;
    size_t record_header; /* pcap only */
    GArray *interfaces;   /* pcap has one */
    uint64_t packets;
};

struct capture *capture_open(const char *path, GError **error);
void capture_free(struct capture *capture);

typedef struct capture Capture;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Capture, capture_free)

/* For the readers of both formats. */

static inline uint64_t capture_number(const struct capture *capture, const uint8_t *at, size_t size)
{
    return capture->big_endian ? bytes_get_be(at, size) : bytes_get_le(at, size);
}

/* Fills in what the interface says of a record, and counts it. */
void capture_stamp(struct capture *capture, const struct interface *interface, uint64_t ticks,
                   struct record *record);

bool capture_damaged(const struct capture *capture, const char *cause, GError **error);

bool pcapng_next(struct capture *capture, struct record *record, GError **error);
