#include "packet/stream.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "base/interrupt.h"

enum {
    CHUNK = 128 * 1024
};

struct stream {
    gzFile file;
    char *name;
    uint8_t *window;
    size_t room, start, end;
    bool ended;
    int status; /* zlib's */
};

struct stream *stream_open(const char *path, GError **error)
{
    bool standard = g_str_equal(path, "-");
    gzFile file = standard ? gzdopen(dup(STDIN_FILENO), "rb") : gzopen(path, "rbe");

    if (!file) {
        error_errno(error, STATUS_USAGE, errno, "cannot read %s", path);
        return NULL;
    }
    struct stream *stream = g_new0(struct stream, 1);

    stream->file = file;
    stream->name = g_strdup(standard ? "standard input" : path);
    stream->window = g_malloc(stream->room = CHUNK);
    return stream;
}

const char *stream_name(const struct stream *stream)
{
    return stream->name;
}

static void refill(struct stream *stream, size_t size, GError **error)
{
    stream->end -= stream->start;
    memmove(stream->window, stream->window + stream->start, stream->end);
    stream->start = 0;
    if (size > stream->room)
        stream->window = g_realloc(stream->window, stream->room = size);

    int got = gzread(stream->file, stream->window + stream->end, stream->room - stream->end);
    int cause = errno;

    gzerror(stream->file, &stream->status);
    stream->end += MAX(got, 0);
    stream->ended = stream->end < stream->room;
    if (stream->status == Z_OK || stream->status == Z_BUF_ERROR)
        return;
    stream->end = 0;
    stream->ended = true;
    if (stream->status != Z_ERRNO)
        error_set(error, STATUS_USAGE, "%s: the gzip data is damaged; copy the file again",
                  stream->name);
    else if (interrupt_check(error))
        error_errno(error, STATUS_USAGE, cause, "cannot read %s", stream->name);
}

size_t stream_peek(struct stream *stream, size_t size, const uint8_t **bytes, GError **error)
{
    if (stream->end - stream->start < size && !stream->ended)
        refill(stream, size, error);
    *bytes = stream->window + stream->start;
    return MIN(size, stream->end - stream->start);
}

void stream_advance(struct stream *stream, size_t size)
{
    stream->start += size;
}

bool stream_cut_short(const struct stream *stream)
{
    return stream->start < stream->end || stream->status == Z_BUF_ERROR;
}

void stream_free(struct stream *stream)
{
    if (!stream)
        return;
    gzclose(stream->file);
    g_free(stream->name);
    g_free(stream->window);
    g_free(stream);
}
