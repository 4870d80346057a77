/* Map keys and values from text. */
#pragma once

#include <stdint.h>

#include "base/error.h"

/* Fills `size` bytes from fields that commas part: see docs/objects.md. */
bool blob_parse(const char *text, uint8_t *bytes, size_t size, GError **error);
