#include "base/log.h"

#include <stdio.h>
#include <unistd.h>

static enum log_level threshold = LOG_NOTE;
static bool progress_shown;

void log_set_level(enum log_level level)
{
    threshold = level;
}

bool log_enabled(enum log_level level)
{
    return level <= threshold;
}

void log_print(enum log_level level, const char *format, ...)
{
    static const char *const prefixes[] = {"dropbench: ", "dropbench: warning: ", "", "debug: "};
    va_list args;

    if (!log_enabled(level))
        return;
    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args);
    va_end(args);
    log_progress_clear();
    fprintf(stderr, "%s%s\n", prefixes[level], g_strchomp(text));
}

void log_progress(const char *format, ...)
{
    char line[80];
    va_list args;

    if (!log_enabled(LOG_NOTE) || !isatty(STDERR_FILENO))
        return;
    va_start(args, format);
    vsnprintf(line, sizeof(line), format, args);
    va_end(args);
    fprintf(stderr, "\r%s\033[K", line);
    progress_shown = true;
}

void log_progress_clear(void)
{
    if (progress_shown)
        fputs("\r\033[K", stderr);
    progress_shown = false;
}
