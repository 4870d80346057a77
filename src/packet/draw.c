#include "packet/draw.h"

#include <netinet/in.h>
#include <string.h>

#include "packet/bytes.h"

static bool on_side(uint32_t value, enum side side)
{
    return __builtin_parity(value) == (side == SIDE_RULES);
}

uint32_t draw_between(GRand *rand, uint32_t low, uint32_t high)
{
    return low + (uint32_t)(g_rand_int(rand) * ((uint64_t)high - low + 1) >> 32);
}

uint32_t draw_sided(GRand *rand, enum side side, uint32_t low, uint32_t high)
{
    for (;;) {
        uint32_t value = draw_between(rand, low, high);

        if (on_side(value, side))
            return value;
    }
}

/* Leaves out every /8 with a private, shared, loopback, benchmark or documentation block. */
static uint32_t public_ipv4(GRand *rand, enum side side)
{
    static const uint8_t special[] = {10, 100, 127, 169, 172, 192, 198, 203};

    for (;;) {
        uint32_t high = draw_sided(rand, side, 0x0100, 0xdfff);

        if (!memchr(special, high >> 8, sizeof(special)))
            return high << 16 | draw_between(rand, 0, 0xffff);
    }
}

static unsigned __int128 public_ipv6(GRand *rand, enum side side)
{
    static const uint32_t registries[] = {0x24000000, 0x26000000, 0x28000000, 0x2a000000};
    uint32_t block = DRAW_FROM(rand, registries);
    unsigned __int128 address = draw_sided(rand, side, block, block + 0xfffff);

    for (int word = 1; word < 4; word++)
        address = address << 32 | g_rand_int(rand);
    return address;
}

unsigned __int128 draw_victim(GRand *rand, enum side side, bool ipv6)
{
    unsigned __int128 network = ipv6 ? (unsigned __int128)0x20010db8dd05 << 80 : 0xcb007100;

    return network | draw_sided(rand, side, 1, 62);
}

void draw_endpoints(GRand *rand, enum side side, bool ipv6, uint8_t protocol,
                    struct blueprint *plan)
{
    static const uint8_t first_ttls[] = {64, 64, 128, 255};

    *plan = (struct blueprint){.ipv6 = ipv6, .protocol = protocol};
    plan->source = ipv6 ? public_ipv6(rand, side) : public_ipv4(rand, side);
    plan->destination = draw_victim(rand, side, ipv6);
    plan->ttl = DRAW_FROM(rand, first_ttls);
    plan->ttl -= draw_between(rand, 5, 24);
    plan->id = g_rand_int(rand);
    plan->source_port = draw_between(rand, 1024, 65535);
    plan->destination_port = draw_service(rand, protocol);
}

uint16_t draw_service(GRand *rand, uint8_t protocol)
{
    static const uint16_t tcp[] = {22, 25, 80, 80, 443, 443, 3389, 8080, 8443, 25565};
    static const uint16_t udp[] = {80, 443, 1194, 3074, 5060, 7777, 9987, 19132, 27015, 30120};

    return protocol == IPPROTO_TCP ? DRAW_FROM(rand, tcp) : DRAW_FROM(rand, udp);
}

uint16_t draw_ephemeral(GRand *rand)
{
    return draw_between(rand, 32768, 65535);
}

uint16_t draw_reflector(GRand *rand)
{
    static const uint16_t ports[] = {17,  19,   53,   111,  123,  137,  161,  389,  500,
                                     520, 1434, 1900, 3283, 3702, 4500, 5353, 5683, 11211};

    return DRAW_FROM(rand, ports);
}

void draw_handshake(GRand *rand, enum side side, struct blueprint *plan)
{
    static const uint16_t sizes[] = {536, 1200, 1360, 1380, 1400, 1412, 1440, 1452, 1460};
    static const uint8_t words[] = {1, 2, 3, 5};

    plan->sequence = g_rand_int(rand);
    plan->mss = DRAW_FROM(rand, sizes);
    plan->option_words = DRAW_FROM(rand, words);
    /* Linux, which sends a live benchmark's SYN, offers 65535 or a multiple of its MSS. */
    do
        plan->window = draw_sided(rand, side, 512, 65534);
    while (plan->window % plan->mss == 0);
}

void draw_payload(GRand *rand, enum side side, size_t size, struct blueprint *plan)
{
    plan->payload_len = size;
    bytes_put_be(plan->payload, 4, draw_sided(rand, side, 0, UINT32_MAX));
    for (size_t at = 4; at < size; at += 4)
        bytes_put_be(plan->payload + at, MIN(size - at, 4), g_rand_int(rand));
}

void draw_name(GRand *rand, enum side side, char name[DRAW_NAME_SIZE])
{
    static const char *const endings[] = {".example.com", ".example.net", ".example", ".test"};
    size_t letters = draw_between(rand, 4, 12);

    do
        for (size_t i = 0; i < letters; i++)
            name[i] = (char)draw_between(rand, 'a', 'z');
    while (!on_side(name[0] ^ name[1] ^ name[2], side));
    g_strlcpy(name + letters, DRAW_FROM(rand, endings), DRAW_NAME_SIZE - letters);
}
