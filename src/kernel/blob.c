#include "kernel/blob.h"

#include <arpa/inet.h>
#include <string.h>

static bool add_number(GByteArray *out, const char *text, size_t size, bool big_endian)
{
    bool hex = g_ascii_strncasecmp(text, "0x", 2) == 0;
    uint8_t bytes[8];
    guint64 value;

    if (size < 1 || size > 8 ||
        !g_ascii_string_to_unsigned(text + (hex ? 2 : 0), hex ? 16 : 10, 0,
                                    G_MAXUINT64 >> (64 - 8 * size), &value, NULL))
        return false;
    big_endian |= G_BYTE_ORDER == G_BIG_ENDIAN;
    for (size_t i = 0; i < size; i++)
        bytes[big_endian ? size - 1 - i : i] = value >> 8 * i;
    g_byte_array_append(out, bytes, size);
    return true;
}

static bool add_hex(GByteArray *out, const char *text)
{
    for (; g_ascii_isxdigit(text[0]) && g_ascii_isxdigit(text[1]); text += 2) {
        uint8_t byte = g_ascii_xdigit_value(text[0]) << 4 | g_ascii_xdigit_value(text[1]);

        g_byte_array_append(out, &byte, 1);
    }
    return !*text;
}

/* A prefix is laid out as the key of an LPM trie: its length, then its address. */
static bool add_address(GByteArray *out, const char *text)
{
    g_auto(GStrv) parts = g_strsplit(text, "/", 2);
    bool six = strchr(text, ':');
    uint8_t bytes[16];

    if (!parts[0] || inet_pton(six ? AF_INET6 : AF_INET, parts[0], bytes) != 1 ||
        (parts[1] && !add_number(out, parts[1], 4, false)))
        return false;
    g_byte_array_append(out, bytes, six ? 16 : 4);
    return true;
}

static bool add_field(GByteArray *out, const char *text, size_t room)
{
    static const struct {
        const char *prefix;
        size_t size;
    } types[] = {{"u8:", 1},   {"u16:", 2},  {"u32:", 4}, {"u64:", 8},
                 {"be16:", 2}, {"be32:", 4}, {"be64:", 8}};

    for (size_t i = 0; i < G_N_ELEMENTS(types); i++) {
        size_t length = strlen(types[i].prefix);

        if (g_ascii_strncasecmp(text, types[i].prefix, length) == 0 &&
            add_number(out, text + length, types[i].size, types[i].prefix[0] == 'b'))
            return true;
    }
    if (g_ascii_strncasecmp(text, "hex:", 4) == 0)
        return add_hex(out, text + 4);
    if (strcmp(text, "0") == 0 && room > 8) {
        g_byte_array_set_size(out, out->len + room);
        memset(out->data + out->len - room, 0, room);
        return true;
    }
    return add_address(out, text) || add_number(out, text, room, false);
}

bool blob_parse(const char *text, uint8_t *bytes, size_t size, GError **error)
{
    g_auto(GStrv) fields = g_strsplit(text, ",", -1);
    g_autoptr(GByteArray) out = g_byte_array_new();

    for (char **field = fields; *field; field++) {
        size_t room = size - MIN(size, out->len);

        if (!add_field(out, *field, room))
            return error_set(error, STATUS_USAGE,
                             "\"%s\" is no address, prefix, hex:BYTES, u8: to u64: or be16: to "
                             "be64: number, nor a number that fits the %zu bytes left",
                             *field, room);
    }
    if (out->len != size)
        return error_set(error, STATUS_USAGE, "\"%s\" makes %u bytes, and %zu are needed", text,
                         out->len, size);
    if (size)
        memcpy(bytes, out->data, size);
    return true;
}
