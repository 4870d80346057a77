/* Samples of one CPU's kernel stack, taken with bpftrace. */
#pragma once

#include "base/error.h"
#include "base/json.h"

/* Samples iperf3 and ksoftirqd on the CPU for `seconds` after bpftrace has started, and gives the
 * `profile` object of docs/results.md. A frame is the filter's if it matches one of the NULL-ended
 * glob `patterns`, such as "bpf_prog_*". Traffic on veth is received on the sender's CPU. */
json_t *profile_take(int cpu, double seconds, const char *const *patterns, GError **error);

/* The same from bpftrace's map of stacks to counts. */
json_t *profile_fold(const json_t *counts, const char *const *patterns);
