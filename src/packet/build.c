#include "packet/build.h"

#include <glib.h>
#include <net/ethernet.h>
#include <netinet/ip.h>
#include <string.h>

#include "packet/bytes.h"

static uint32_t add_words(uint32_t sum, const uint8_t *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        sum += i % 2 ? bytes[i] : bytes[i] << 8;
    return sum;
}

static uint16_t checksum(uint32_t sum)
{
    while (sum >> 16)
        sum = (sum & 0xffff) + (sum >> 16);
    return (uint16_t)~sum;
}

void build_ethernet(uint8_t *frame, uint16_t ethertype)
{
    bytes_put_be(frame, ETH_ALEN, 0x020000000001);
    bytes_put_be(frame + ETH_ALEN, ETH_ALEN, 0x020000000002);
    bytes_put_be(frame + 12, 2, ethertype);
}

static size_t put_tcp(const struct blueprint *plan, uint8_t *tcp)
{
    static const uint8_t plain[] = {2, 4, 0, 0, 1, 1, 4, 2, 1, 3, 3, 8};
    static const uint8_t stamped[] = {2, 4, 0, 0, 4, 2, 8, 10, 0, 0, 0, 1, 0, 0, 0, 0, 1, 3, 3, 7};
    size_t options = plan->option_words * 4;

    bytes_put_be(tcp + 4, 4, plan->sequence);
    bytes_put_be(tcp + 8, 4, plan->acknowledgment);
    tcp[12] = (5 + plan->option_words) << 4;
    tcp[13] = plan->tcp_flags;
    bytes_put_be(tcp + 14, 2, plan->window);
    memcpy(tcp + 20, options > sizeof(plain) ? stamped : plain, options);
    if (options)
        bytes_put_be(tcp + 22, 2, plan->mss);
    return 20 + options;
}

/* `addresses` is the sum of the words of both, for the pseudo-header. */
static size_t put_transport(const struct blueprint *plan, uint8_t *start, uint32_t addresses)
{
    bool tcp = plan->protocol == IPPROTO_TCP;

    if (plan->fragment & IP_OFFMASK) {
        memcpy(start, plan->payload, plan->payload_len);
        return plan->payload_len;
    }
    size_t header = tcp ? put_tcp(plan, start) : 8;
    size_t size = header + plan->payload_len;

    bytes_put_be(start, 2, plan->source_port);
    bytes_put_be(start + 2, 2, plan->destination_port);
    memcpy(start + header, plan->payload, plan->payload_len);
    if (!tcp)
        bytes_put_be(start + 4, 2, plan->udp_length ?: size);
    /* A first fragment cannot sum the rest of its datagram, and 0 means "no checksum". */
    if (!(plan->fragment & IP_MF)) {
        uint16_t sum = checksum(add_words(addresses + plan->protocol + size, start, size));

        bytes_put_be(start + (tcp ? 16 : 6), 2, sum || tcp ? sum : 0xffff);
    }
    return size;
}

static size_t put_ipv4(const struct blueprint *plan, uint8_t *ip)
{
    bytes_put_be(ip + 12, 4, plan->source);
    bytes_put_be(ip + 16, 4, plan->destination);
    size_t size = 20 + put_transport(plan, ip + 20, add_words(0, ip + 12, 8));

    ip[0] = 0x45;
    bytes_put_be(ip + 2, 2, size);
    bytes_put_be(ip + 4, 2, plan->id);
    bytes_put_be(ip + 6, 2, plan->fragment);
    ip[8] = plan->ttl;
    ip[9] = plan->protocol;
    bytes_put_be(ip + 10, 2, checksum(add_words(0, ip, 20)));
    return size;
}

static size_t put_ipv6(const struct blueprint *plan, uint8_t *ip)
{
    bytes_put_be(ip + 8, 16, plan->source);
    bytes_put_be(ip + 24, 16, plan->destination);
    size_t size = put_transport(plan, ip + 40, add_words(0, ip + 8, 32));

    ip[0] = 0x60;
    bytes_put_be(ip + 4, 2, size);
    ip[6] = plan->protocol;
    ip[7] = plan->ttl;
    return 40 + size;
}

uint32_t build_frame(const struct blueprint *plan, uint8_t frame[FRAME_MAX])
{
    memset(frame, 0, FRAME_MAX);
    build_ethernet(frame, plan->ipv6 ? ETHERTYPE_IPV6 : ETHERTYPE_IP);
    size_t size = ETH_HLEN + (plan->ipv6 ? put_ipv6 : put_ipv4)(plan, frame + ETH_HLEN);

    return MAX(size, ETH_ZLEN);
}

size_t build_dns(struct blueprint *plan, const char *name, uint16_t type, bool answer)
{
    uint8_t *start = plan->payload + DNS_NAME_OFFSET, *at = start;

    memset(plan->payload, 0, DNS_NAME_OFFSET);
    bytes_put_be(plan->payload, 2, plan->id);
    bytes_put_be(plan->payload + 2, 2, answer ? 0x8180 : 0x0100);
    bytes_put_be(plan->payload + 4, 2, 1);
    bytes_put_be(plan->payload + 6, 2, answer);
    while (*name) {
        size_t label = strcspn(name, ".");

        *at++ = label;
        at = mempcpy(at, name, label);
        name += label + (name[label] == '.');
    }
    *at++ = 0;
    bytes_put_be(at, 2, type);
    bytes_put_be(at + 2, 2, 1);
    plan->payload_len = at + 4 - plan->payload;
    return at - start;
}
