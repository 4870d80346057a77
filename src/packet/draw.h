/* Random field values for the synthetic packets and for the generated rules.
 *
 * Both draw from the same ranges, so the rules do real work on the packets. But a field that has
 * a `side` is split in two by the parity of its bits, and each rule tests such a field, so no rule
 * matches a packet. Parity interleaves the sides finely: no single comparison tells them apart. */
#pragma once

#include <glib.h>

#include "packet/build.h"

enum side {
    SIDE_PACKETS,
    SIDE_RULES,
};

enum {
    DRAW_NAME_SIZE = 32
};

/* From `low` to `high`, both counted. */
uint32_t draw_between(GRand *rand, uint32_t low, uint32_t high);

#define DRAW_FROM(rand, array) ((array)[draw_between(rand, 0, G_N_ELEMENTS(array) - 1)])

/* As draw_between(), for a range of three values or more. */
uint32_t draw_sided(GRand *rand, enum side side, uint32_t low, uint32_t high);

/* Starts a plan from a public source to an address reserved for documentation. The side shows in
 * the source's first 16 bits (IPv6: 32), and in the victim's last byte. */
void draw_endpoints(GRand *rand, enum side side, bool ipv6, uint8_t protocol,
                    struct blueprint *plan);

/* An address under attack, as in draw_endpoints(). */
unsigned __int128 draw_victim(GRand *rand, enum side side, bool ipv6);

/* A port that floods aim at. Always below the ephemeral ports. */
uint16_t draw_service(GRand *rand, uint8_t protocol);
uint16_t draw_ephemeral(GRand *rand);

/* The port of a UDP service that reflects and amplifies. */
uint16_t draw_reflector(GRand *rand);

/* The window and options of a SYN. The side shows in the window. */
void draw_handshake(GRand *rand, enum side side, struct blueprint *plan);

/* Sets the payload's length, of 4 or more, and its bytes. The side shows in the first 4. */
void draw_payload(GRand *rand, enum side side, size_t size, struct blueprint *plan);

/* A lower-case domain name. The side shows in its first three letters. */
void draw_name(GRand *rand, enum side side, char name[DRAW_NAME_SIZE]);
