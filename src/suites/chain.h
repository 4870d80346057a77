/* Chains of empty programs: the cost of hops alone, by the chain's length. */
#pragma once

#include "measure/measure.h"

enum {
    CHAIN_LONGEST = 33
};

/* `lengths` has bit n set for a chain of n hops. `names` is a NULL-ended list of layouts. */
json_t *chain_run(uint64_t lengths, const char *const *names, const struct measure_budget *budget,
                  GError **error);
