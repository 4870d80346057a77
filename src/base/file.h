#pragma once

#include "base/error.h"

/* A small file of /proc or /sys without the white space around it, or NULL if unreadable. */
char *file_read_setting(const char *path);

/* Replaces the file in one step, so that a failure leaves the old one. A `size` of -1 is strlen. */
bool file_write(const char *path, const void *data, gssize size, GError **error);

/* Makes the folder and its parents, and checks that files can be made in it. */
bool file_make_folder(const char *path, GError **error);
