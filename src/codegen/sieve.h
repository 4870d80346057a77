/* A quick "no" before a search: one byte of a hashed table tells that most keys are in no range. */
#pragma once

#include "codegen/object.h"

struct span {
    uint32_t low, high;
};

/* Goes to `miss` only if the key in R4, at most `most`, is in none of `spans`. It emits nothing if
 * it would seldom go there. Overwrites R5 and R6. */
void sieve_emit(struct object *object, struct assembler *as, const GArray *spans, uint32_t most,
                label_t miss);
