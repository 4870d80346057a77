/* Range tables in an object's constant data, and the code that looks keys up in them. */
#pragma once

#include "codegen/object.h"

enum {
    TABLE_KEYS = 6,
    TABLE_NONE = 0x7fffffff, /* the value where no row matches */
};

/* Matches if the first `depth - 1` keys are equal, and the next lies from keys[depth - 1] to
 * `last`. */
struct table_row {
    uint32_t keys[TABLE_KEYS];
    uint32_t last;
    uint32_t depth;
    uint32_t value; /* the least wins where rows overlap */
};

struct table_keys {
    uint32_t most; /* of the first key */

    /* Leaves a later key in R4, or goes to `missing`. It must keep R6. */
    void (*load)(void *data, unsigned level, label_t missing);
    void *data;
};

/* Takes the first key in R4 and leaves the value there. Overwrites R0, R2, R5 and R6. Reorders
 * `rows` (of struct table_row). */
void table_emit(struct object *object, struct assembler *as, GArray *rows,
                const struct table_keys *keys);
