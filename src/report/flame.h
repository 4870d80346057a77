/* Flame graphs of a case's `profile`. */
#pragma once

#include "base/json.h"

/* SVG markup with the filter's frames marked, or NULL if the profile has no samples. */
char *flame_svg(const json_t *profile);

/* One "outer;inner count" line for each stack. */
char *flame_folded(const json_t *profile);
