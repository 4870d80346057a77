/* Child processes with deadlines. Each has its own process group and dies with this process. */
#pragma once

#include "base/error.h"

struct child_options {
    const char *input; /* standard input; empty if NULL */
    const char *directory;
    void (*setup)(void *data); /* runs between fork and exec: system calls only */
    void *data;
};

struct child;

/* STATUS_HOST if the program is not on PATH. */
bool child_find(const char *program, GError **error);

/* `options` may be NULL. A program that is not installed is STATUS_HOST. */
struct child *child_start(const char *const *argv, const struct child_options *options,
                          GError **error);

/* The next line of output, without its newline. An early end or a late line is an error. */
char *child_read_line(struct child *child, double seconds, GError **error);

/* Waits for the end and gives the unread output, also on failure, if `output` is not NULL.
 * A status other than 0 is an error that quotes standard error. */
bool child_wait(struct child *child, double seconds, char **output, GError **error);

/* Whether the last read or wait failed because its time ran out. */
bool child_timed_out(const struct child *child);

/* The exit status after child_wait(): 128 plus the signal if one ended it, or -1 if it runs. */
int child_status(const struct child *child);

GPid child_pid(const struct child *child);

/* Kills the child's process group if the child still runs. */
void child_free(struct child *child);

typedef struct child Child;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Child, child_free)

/* child_start(), then child_wait(). */
bool child_run(const char *const *argv, const struct child_options *options, double seconds,
               char **output, GError **error);
