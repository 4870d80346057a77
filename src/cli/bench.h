/* The options, the start and the end that all benchmarks share. */
#pragma once

#include "cli/command.h"
#include "measure/measure.h"

struct bench_options {
    struct measure_budget budget; /* set `seconds` to the benchmark's default before parsing */
    const char *out;
    bool json;
};

/* An argp child for --time, --rounds, --out and --json; its input is a struct bench_options. */
extern const struct argp bench_argp;

/* An argp child for --pps; its input is a double. */
extern const struct argp rate_argp;

/* Enters the sandbox, refuses a host with the JIT off or a folder that cannot be written, and
 * catches Ctrl-C. */
bool bench_begin(const struct bench_options *options, GError **error);

/* Summarises, saves and prints the result. An error if it was interrupted or a case failed. */
bool bench_end(const struct bench_options *options, json_t *result, GError **error);
