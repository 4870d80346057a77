#include "rules/address.h"

#include <arpa/inet.h>
#include <string.h>

#include "packet/bytes.h"

static unsigned __int128 low_ones(unsigned count)
{
    return count < 128 ? ((unsigned __int128)1 << count) - 1 : ~(unsigned __int128)0;
}

int address_prefix_length(const struct address_range *range)
{
    unsigned __int128 host = range->first ^ range->last;

    if (host & (host + 1) || range->first & host)
        return -1;
    return range->bits - __builtin_popcountll(host >> 64) - __builtin_popcountll((uint64_t)host);
}

void address_range_split(const struct address_range *range, GArray *prefixes)
{
    for (struct address_range part = *range;; part.first = part.last + 1) {
        unsigned __int128 host = ~part.first & (part.first - 1); /* the trailing zeros */

        while (host > range->last - part.first)
            host >>= 1;
        part.last = part.first | host;
        g_array_append_val(prefixes, part);
        if (part.last == range->last)
            return;
    }
}

static const char *format(unsigned __int128 address, unsigned bits, char text[INET6_ADDRSTRLEN])
{
    uint8_t bytes[16];

    bytes_put_be(bytes, bits / 8, address);
    return inet_ntop(bits == 32 ? AF_INET : AF_INET6, bytes, text, INET6_ADDRSTRLEN);
}

char *address_range_text(const struct address_range *range)
{
    char first[INET6_ADDRSTRLEN], last[INET6_ADDRSTRLEN];
    int length = address_prefix_length(range);

    format(range->first, range->bits, first);
    if (length == range->bits)
        return g_strdup(first);
    if (length >= 0)
        return g_strdup_printf("%s/%d", first, length);
    return g_strconcat(first, "-", format(range->last, range->bits, last), NULL);
}

/* Returns the address's width in bits, or 0 if it is none. */
static unsigned parse_one(const char *text, size_t size, unsigned __int128 *address)
{
    char copy[INET6_ADDRSTRLEN] = "";
    uint8_t bytes[16];

    if (size >= sizeof(copy))
        return 0;
    memcpy(copy, text, size);
    unsigned bits = strchr(copy, ':') ? 128 : 32;

    if (inet_pton(bits == 32 ? AF_INET : AF_INET6, copy, bytes) != 1)
        return 0;
    *address = bytes_get_be(bytes, bits / 8);
    return bits;
}

static bool parse_mask(const char *text, unsigned bits, unsigned __int128 *host)
{
    unsigned __int128 mask;
    guint64 length;

    if (g_ascii_string_to_unsigned(text, 10, 0, bits, &length, NULL)) {
        *host = low_ones(bits - length);
        return true;
    }
    if (parse_one(text, strlen(text), &mask) != bits)
        return false;
    *host = mask ^ low_ones(bits);
    return !(*host & (*host + 1));
}

static const char *find_fault(const char *text, struct address_range *range)
{
    size_t size = strcspn(text, "/-");
    const char *rest = text + size + 1;
    unsigned __int128 host = 0;

    range->bits = parse_one(text, size, &range->first);
    if (!range->bits)
        return g_regex_match_simple("^([0-9.]*\\.)?0[0-9]+(\\.|$|/|-)", text, 0, 0)
                   ? "a leading zero may mean octal; remove it"
                   : "write it like 192.0.2.7, 192.0.2.0/24 or 2001:db8::1-2001:db8::9";
    if (text[size] == '-') {
        if (parse_one(rest, strlen(rest), &range->last) != range->bits)
            return "a range needs two whole addresses of one family";
        return range->first > range->last ? "the lower address must come first" : NULL;
    }
    if (text[size] == '/' && !parse_mask(rest, range->bits, &host))
        return "a prefix length is 0 to 32, or to 128 for IPv6";
    range->first &= ~host;
    range->last = range->first | host;
    return NULL;
}

bool address_range_parse(const char *text, struct address_range *range, GError **error)
{
    const char *fault = find_fault(text, range);

    return !fault || error_set(error, STATUS_USAGE, "\"%.90s\" is no address, prefix or range: %s",
                               text, fault);
}
