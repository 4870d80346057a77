/* The bytes of a file, gzipped or not, through a window that is only as large as one request. */
#pragma once

#include <stdint.h>

#include "base/error.h"

struct stream;

/* "-" is standard input. */
struct stream *stream_open(const char *path, GError **error);

/* The path, or "standard input". */
const char *stream_name(const struct stream *stream);

/* Shows the next `size` bytes, which hold until the next peek, and returns how many there are:
 * fewer only at the end, or with `error` set. */
size_t stream_peek(struct stream *stream, size_t size, const uint8_t **bytes, GError **error);

/* Moves past bytes that were shown. */
void stream_advance(struct stream *stream, size_t size);

/* After a short peek: whether bytes are left over, or the gzip data broke off. */
bool stream_cut_short(const struct stream *stream);

void stream_free(struct stream *stream);

typedef struct stream Stream;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Stream, stream_free)
