/* A denylist is a GArray of struct address_range: disjoint prefixes in order, IPv4 first. */
#pragma once

#include "rules/address.h"

enum {
    DENYLIST_MAX = 2000000
};

enum denylist_lengths {
    DENYLIST_SPREAD, /* twenty lengths */
    DENYLIST_TWO,    /* /24 and /16, or /48 and /32: the best case for a hash table per length */
};

/* `bits` is 32 or 128, and `count` at most DENYLIST_MAX. */
GArray *denylist_generate(uint8_t bits, enum denylist_lengths lengths, size_t count, uint32_t seed);

/* The same addresses as any ranges hold. NULL if that takes more than DENYLIST_MAX prefixes. */
GArray *denylist_from_ranges(const GArray *ranges, GError **error);

/* Whether any address of the range is listed. */
bool denylist_overlaps(const GArray *list, const struct address_range *range);

/* How many of the prefixes are of that family. */
size_t denylist_count(const GArray *list, uint8_t bits);

/* A random address, in a random prefix if `hit` and else in a random gap beside one. The list must
 * not be empty, and for a miss must leave an address of one of its families out. */
struct address_range denylist_draw(const GArray *list, bool hit, GRand *rand);

/* Three unicast addresses outside a list, for a test bed. */
struct denylist_endpoints {
    struct address_range sender, allowed, denied;
};

/* False if the list leaves no room. All generated lists of one family give the same three. */
bool denylist_endpoints(const GArray *list, uint8_t bits, struct denylist_endpoints *endpoints);

/* A copy with one more prefix, which holds `denied`. Where there is room it has the list's longest
 * length, since a new length would cost a hash table per length one more probe. */
GArray *denylist_deny(const GArray *list, const struct denylist_endpoints *endpoints);

/* Writes the range's first address in network order: 4 or 16 bytes. */
void denylist_bytes(const struct address_range *range, uint8_t *bytes);
