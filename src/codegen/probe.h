/* The code that computes a field, and that tests one. */
#pragma once

#include "codegen/field.h"
#include "codegen/reader.h"

/* Holds a computed offset, such as the IP header's length, in the `indexed` layout. */
#define REG_BASE R7

struct probe {
    struct reader reader;
    const struct field *base; /* what REG_BASE holds */
};

/* Forgets the packet pointers, at a point where paths meet. What the verifier knows of a pointer
 * differs from path to path, and it would walk on once for each. */
void probe_forget(struct probe *probe);

/* Leaves the field in REG_A, or goes to `missing` if it has no value. */
void probe_field(struct probe *probe, const struct field *field, label_t missing);

/* Goes to `target` if the test's outcome is `when`, or to `missing` if its field has no value. */
void probe_test(struct probe *probe, const struct test *test, bool when, label_t target,
                label_t missing);

/* The same for a field that is in REG_A already, which keeps its value. */
void probe_compare(struct assembler *as, const struct test *test, bool when, label_t target);

/* The same two steps without the byte swap, for a masked load that is compared for equality. */
void probe_wire_field(struct probe *probe, const struct field *field, label_t missing);
void probe_wire_compare(struct assembler *as, const struct test *test, bool when, label_t target);

/* Puts a small computed offset in REG_BASE, if that is free. */
void probe_keep_base(struct probe *probe, const struct field *base, label_t missing);
