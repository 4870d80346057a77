#pragma once

#include <stdio.h>

#include "base/error.h"

/* A small file of /proc or /sys without the white space around it, or NULL if unreadable. */
char *file_read_setting(const char *path);

/* A file being written, which takes the place of the old one only when it is whole. A link is
 * followed and never replaced, and a device or a pipe is written to as it is. */
struct draft {
    FILE *file;
    char *path;
    char *temporary; /* NULL if the path itself is open */
};

bool draft_open(struct draft *draft, const char *path, GError **error);

/* Reports any failed write, or puts the file in place. */
bool draft_finish(struct draft *draft, GError **error);

/* Closes `file` unless it is NULL, and removes an unfinished draft. */
void draft_clear(struct draft *draft);

typedef struct draft Draft;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Draft, draft_clear)

/* Writes a whole draft. A `size` of -1 is strlen. */
bool file_write(const char *path, const void *data, gssize size, GError **error);

/* Makes the folder and its parents, and checks that files can be made in it. */
bool file_make_folder(const char *path, GError **error);
