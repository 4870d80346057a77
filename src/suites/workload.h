/* What a user asked to have checked or timed. */
#pragma once

#include "kernel/program.h"
#include "packet/source.h"
#include "result/result.h"
#include "rules/rules.h"

struct workload {
    struct rules *rules; /* NULL if only objects were given */
    char *title;         /* such as "20x1 mixed" */
    json_t *inputs;      /* for the result */
    char **layouts;      /* NULL: the benchmark's own choice */
    char **objects;      /* FILE[:PROGRAM]; may be NULL */
    struct fill *fill;   /* may be NULL */
    char **captures;     /* NULL: the synthetic packets */
};

void workload_clear(struct workload *workload);

typedef struct workload Workload;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Workload, workload_clear)

/* A result with the workload's title, then `detail` if not NULL, and its inputs. */
json_t *workload_new_result(const struct workload *workload, const char *benchmark,
                            const char *detail);

/* The captures, or else the synthetic packets. */
struct source *workload_open(const struct workload *workload, GError **error);
