/* Builds well-formed frames, with correct lengths and checksums. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "packet/frame.h"

enum {
    BLUEPRINT_PAYLOAD_MAX = FRAME_MAX - 94 /* beside Ethernet, IPv6 and the longest TCP header */
};

/* Numbers are in host order; an IPv4 address is in the low 32 bits. */
struct blueprint {
    bool ipv6;
    unsigned __int128 source, destination;
    uint8_t protocol, ttl;
    uint16_t id, fragment; /* IPv4: the flags and offset. A later fragment is payload alone. */
    uint16_t source_port, destination_port;
    uint16_t udp_length; /* only for a first fragment: that of the whole datagram */
    uint32_t sequence, acknowledgment;
    uint8_t tcp_flags;
    uint16_t window, mss;
    uint8_t option_words; /* TCP: 0, or 1 (MSS), 2 (and SACK), 3 (and scale), 5 (and timestamps) */
    uint16_t payload_len;
    uint8_t payload[BLUEPRINT_PAYLOAD_MAX];
};

/* Returns the frame's length. A short frame is padded to Ethernet's least, as on the wire. */
uint32_t build_frame(const struct blueprint *plan, uint8_t frame[FRAME_MAX]);

/* Writes an Ethernet header between two made-up stations. */
void build_ethernet(uint8_t *frame, uint16_t ethertype);

/* Sets the payload to a DNS query for `name`, or to the start of the answer. Returns the length
 * of the encoded name, which begins at DNS_NAME_OFFSET. */
enum {
    DNS_NAME_OFFSET = 12
};
size_t build_dns(struct blueprint *plan, const char *name, uint16_t type, bool answer);
