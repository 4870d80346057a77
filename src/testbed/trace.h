/* bpftrace, running one of the scripts in probes/. */
#pragma once

#include "base/child.h"
#include "base/json.h"

enum {
    TRACE_PATIENCE_SECONDS = 300
}; /* enough for an emulated guest */

/* An error in bpftrace's own words starts with this, and is STATUS_HOST. */
#define TRACE_REFUSAL "bpftrace: "

/* Starts "probes/NAME.bt" with its NULL-ended parameters, and returns once all its probes are
 * attached. */
struct child *trace_start(const char *name, const char *const *parameters, GError **error);

/* The next line of output, a JSON object. */
char *trace_read_line(struct child *trace, double seconds, GError **error);

/* Waits for the script to end, and gives the maps that it then prints, by name. */
json_t *trace_finish(struct child *trace, GError **error);
