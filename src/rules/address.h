/* Addresses, prefixes and ranges, and the list files that hold them. */
#pragma once

#include <stdint.h>

#include "base/error.h"

/* Both ends count, and are in host order; an IPv4 address is in the low 32 bits. */
struct address_range {
    unsigned __int128 first, last;
    uint8_t bits; /* 32 or 128 */
};

/* Reads a list in any shape that a rule file may have, as a GArray of struct address_range in
 * file order. A line that is no address is an error with file and line. */
GArray *address_list_read(const char *path, GError **error);

/* Appends the fewest prefixes that cover the range, each as a struct address_range. */
void address_range_split(const struct address_range *range, GArray *prefixes);

/* The prefix length, or -1 if the range is no prefix. */
int address_prefix_length(const struct address_range *range);

/* "192.0.2.7", "192.0.2.0/24" or "192.0.2.7-192.0.2.9". */
char *address_range_text(const struct address_range *range);

/* Reads what address_range_text() writes, and a prefix with a dotted mask. Host bits of a prefix
 * are ignored, as firewalls ignore them. */
bool address_range_parse(const char *text, struct address_range *range, GError **error);
