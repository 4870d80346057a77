/* A quick "no" before a search: one byte of a hashed table tells that most keys are in no range. */
#pragma once

#include "codegen/object.h"

struct span {
    uint32_t low, high;
};

/* Falls through only if the key in R4, at most `most`, is in none of `spans`, and else goes to
 * `maybe`. If it would seldom fall through, it emits nothing and gives false. Overwrites R5 and R6.
 */
bool sieve_emit(struct object *object, struct assembler *as, const GArray *spans, uint32_t most,
                label_t maybe);
