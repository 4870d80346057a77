/* The fields that a block of rules keeps on the stack for its gates. */
#pragma once

#include "codegen/field.h"
#include "codegen/reader.h"

struct slots {
    struct assembler *as;
    GHashTable *uses;
    unsigned taken;
};

/* Emits the loads of the header fields among the gates (struct test). */
struct slots slots_new(struct assembler *as, const GArray *gates);

/* Emits the load of the gate's field, if it is worth a slot and has none yet. */
void slots_prepare(struct slots *slots, const struct test *gate);

/* Goes to `open` if the gate's test passes, and perhaps if its field has no value. */
void slots_test(const struct slots *slots, const struct test *gate, label_t open);

void slots_clear(struct slots *slots);

typedef struct slots Slots;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Slots, slots_clear)
