#include "packet/link.h"

#include <net/ethernet.h>
#include <netpacket/packet.h>
#include <pcap/pcap.h>
#include <string.h>

#include "packet/build.h"

/* Each writes an Ethernet header for the packet, or returns false if Ethernet has no such type. */

static bool from_raw(const uint8_t *packet, uint8_t *header)
{
    unsigned version = packet[0] >> 4;

    build_ethernet(header, version == 4 ? ETHERTYPE_IP : ETHERTYPE_IPV6);
    return version == 4 || version == 6;
}

/* The family is in the byte order of the capturing host, and each system numbers IPv6 its way. */
static bool from_loopback(const uint8_t *packet, uint8_t *header)
{
    uint32_t family = MIN(bytes_get_be(packet, 4), bytes_get_le(packet, 4));

    build_ethernet(header, family == 2 ? ETHERTYPE_IP : ETHERTYPE_IPV6);
    return family == 2 || family == 10 || family == 23 || family == 24 || family == 28 ||
           family == 30;
}

static bool from_cooked(const uint8_t *protocol, uint8_t kind, uint8_t sender_size,
                        const uint8_t *sender, uint8_t *header)
{
    uint16_t ethertype = bytes_get_be(protocol, 2);

    build_ethernet(header, ethertype);
    if (kind == PACKET_BROADCAST)
        memset(header, 0xff, ETH_ALEN);
    if (kind == PACKET_MULTICAST)
        header[0] |= 1;
    if (sender_size == ETH_ALEN)
        memcpy(header + ETH_ALEN, sender, ETH_ALEN);
    return ethertype >= ETH_P_802_3_MIN;
}

static bool from_sll(const uint8_t *packet, uint8_t *header)
{
    return from_cooked(packet + 14, packet[1], packet[5], packet + 6, header);
}

static bool from_sll2(const uint8_t *packet, uint8_t *header)
{
    return from_cooked(packet, packet[10], packet[11], packet + 12, header);
}

static bool from_ethernet(const uint8_t *packet, uint8_t *header)
{
    memcpy(header, packet, ETH_HLEN);
    return true;
}

/* A file holds LINKTYPE_ numbers, which differ from libpcap's DLT_ numbers for raw IP. */
static const struct link {
    uint16_t type;
    uint8_t header;
    bool (*convert)(const uint8_t *packet, uint8_t *header);
} links[] = {
    {DLT_EN10MB, ETH_HLEN, from_ethernet},
    {DLT_LINUX_SLL, 16, from_sll},
    {DLT_LINUX_SLL2, 20, from_sll2},
    {101, 0, from_raw},
    {12, 0, from_raw},
    {14, 0, from_raw},
    {DLT_IPV4, 0, from_raw},
    {DLT_IPV6, 0, from_raw},
    {DLT_NULL, 4, from_loopback},
    {108, 4, from_loopback},
};

static const struct link *find_link(uint16_t linktype)
{
    for (size_t i = 0; i < G_N_ELEMENTS(links); i++)
        if (links[i].type == linktype)
            return &links[i];
    return NULL;
}

enum link_outcome link_convert(const struct record *record, uint8_t room[FRAME_MAX],
                               struct frame *frame)
{
    const struct link *link = find_link(record->linktype);
    uint32_t len = MAX(record->len, record->captured);

    if (!link)
        return LINK_UNKNOWN_TYPE;
    len -= MIN(len, record->fcs);
    uint32_t captured = MIN(record->captured, len);

    if (captured < MAX(link->header, 1))
        return LINK_TOO_SHORT;
    if (len - link->header > FRAME_MAX - ETH_HLEN)
        return LINK_TOO_LONG;
    *frame = (struct frame){record->data, len - link->header + ETH_HLEN, record->time_ns};
    if (link->type == DLT_EN10MB && captured == len)
        return LINK_WHOLE;
    if (!link->convert(record->data, room))
        return LINK_FOREIGN;
    memset(mempcpy(room + ETH_HLEN, record->data + link->header, captured - link->header), 0,
           len - captured);
    frame->data = room;
    return captured == len ? LINK_WHOLE : LINK_PADDED;
}

const char *link_reason(enum link_outcome outcome)
{
    static const char *const reasons[LINK_OUTCOMES] = {
        [LINK_TOO_SHORT] = "shorter than the link header",
        [LINK_TOO_LONG] = "longer than 3520 bytes",
        [LINK_FOREIGN] = "not a protocol that Ethernet carries",
        [LINK_UNKNOWN_TYPE] = "unsupported link type",
    };

    return reasons[outcome];
}

bool link_known(uint16_t linktype)
{
    return find_link(linktype);
}

char *link_name(uint16_t linktype)
{
    return g_strdup_printf("%s (%u)", pcap_datalink_val_to_name(linktype) ?: "unknown", linktype);
}
