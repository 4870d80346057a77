/* Errors are GErrors whose code is the exit status. A message gives the cause, then the remedy. */
#pragma once

#include <glib.h>
#include <stdbool.h>

enum status {
    STATUS_OK = 0,
    STATUS_FAILED = 1,
    STATUS_USAGE = 2, /* bad usage or input */
    STATUS_HOST = 3,  /* this host cannot do it */
    STATUS_REGRESSION = 4,
    STATUS_INTERRUPTED = 130,
};

/* Both return false, for `return error_set(...)`. */
bool error_set(GError **error, enum status status, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Appends the text of `errnum`, which may be negated as libbpf returns it. */
bool error_errno(GError **error, enum status status, int errnum, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

/* STATUS_OK for NULL, and STATUS_FAILED for an error that a library set. */
enum status error_status(const GError *error);
