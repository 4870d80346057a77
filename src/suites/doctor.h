/* What this host can run, found by trying. */
#pragma once

#include "base/json.h"

/* {"context": {...}, "features": [ANSWER], "commands": [ANSWER]}, where an answer has `name`, `ok`
 * and, if not ok, `reason`. */
json_t *doctor_examine(void);
