/* A stream of frames, from captures or from the built-in set. Memory does not grow with it. */
#pragma once

#include "base/error.h"
#include "base/json.h"
#include "packet/frame.h"

struct source;

/* Reads the files of a NULL-ended list in turn; "-" is standard input. */
struct source *source_open(const char *const *paths, GError **error);

/* The built-in attack packets: always the same SOURCE_SYNTHETIC_FRAMES frames. */
enum {
    SOURCE_SYNTHETIC_FRAMES = 4096
};
struct source *source_synthetic(void);

/* The frame holds until the next call. False at the end, and then `error` is set if it failed. */
bool source_next(struct source *source, struct frame *frame, GError **error);

/* What has been read so far:
 * {"packets": N, "padded": N, "skipped": N, "skipped_by_reason": {REASON: N}, "notes": [TEXT]} */
json_t *source_account(const struct source *source);

void source_free(struct source *source);

typedef struct source Source;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Source, source_free)
