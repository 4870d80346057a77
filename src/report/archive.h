/* The result files under a folder, sorted into histories. */
#pragma once

#include "result/result.h"

/* A folder with this file holds a report, whose own files are not results. */
#define ARCHIVE_REPORT_MARK ".dropbench-report"

struct run {
    char *path;
    json_t *result;
    double time; /* of its start, in seconds since 1970; 0 if it has none */
};

/* The runs of one benchmark and title on one machine, oldest first. Only the last two keep their
 * samples, distributions, histograms and profiles. */
struct history {
    char *machine; /* as describe_machine() gives it */
    GPtrArray *runs;
};

typedef struct archive {
    GPtrArray *histories;   /* the one with the newest run first */
    GPtrArray *passed_over; /* a sentence for each file that is damaged or foreign */
    guint run_count;
} Archive;

/* Reads one file, or a folder and those below it. Warns of what it passes over in a folder. */
Archive *archive_read(const char *path, GError **error);
void archive_free(Archive *archive);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Archive, archive_free)

const struct run *history_latest(const struct history *history);

/* What to compare `run` with: the latest other run of its history or, failing that, of the same
 * benchmark, title and host under another kernel. Only runs up to `until` count. May be NULL. */
const struct run *archive_baseline(const Archive *archive, const struct run *run, double until);
