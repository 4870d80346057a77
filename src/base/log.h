/* Messages and progress, all on standard error. */
#pragma once

#include <glib.h>
#include <stdbool.h>

enum log_level {
    LOG_ERROR,
    LOG_WARNING,
    LOG_NOTE, /* shown by default */
    LOG_DEBUG,
};

void log_set_level(enum log_level level);
bool log_enabled(enum log_level level);
void log_print(enum log_level level, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* One line that the next overwrites. Shown on a terminal only. */
void log_progress(const char *format, ...) G_GNUC_PRINTF(1, 2);
void log_progress_clear(void);
