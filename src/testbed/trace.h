/* bpftrace, running one of the scripts in probes/. */
#pragma once

#include "base/child.h"
#include "base/json.h"

enum {
    TRACE_PATIENCE_SECONDS = 120
}; /* enough for an emulated guest */

/* Starts "probes/NAME.bt" with its NULL-ended parameters, and returns once all its probes are
 * attached. STATUS_HOST, with bpftrace's reason, if they cannot be. */
struct child *trace_start(const char *name, const char *const *parameters, GError **error);

/* Ends the script and gives the maps that it then prints, by name. */
json_t *trace_finish(struct child *trace, GError **error);
