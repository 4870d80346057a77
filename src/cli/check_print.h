/* What `check` prints. `rules` may be NULL. */
#pragma once

#include "suites/check.h"

void check_print_json(const struct check *check, const struct rules *rules);
void check_print_text(const struct check *check, const struct rules *rules);
