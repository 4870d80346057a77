/* Numbers of 1 to 16 bytes, at any alignment. */
#pragma once

#include <stddef.h>
#include <stdint.h>

static inline unsigned __int128 bytes_get_be(const uint8_t *bytes, size_t size)
{
    unsigned __int128 value = 0;

    for (size_t i = 0; i < size; i++)
        value = value << 8 | bytes[i];
    return value;
}

static inline unsigned __int128 bytes_get_le(const uint8_t *bytes, size_t size)
{
    unsigned __int128 value = 0;

    while (size-- > 0)
        value = value << 8 | bytes[size];
    return value;
}

static inline void bytes_put_be(uint8_t *bytes, size_t size, unsigned __int128 value)
{
    for (; size-- > 0; value >>= 8)
        bytes[size] = (uint8_t)value;
}
