/* Fields: values computed from a packet, such as a port. Equal computations are one field, whatever
 * rule they came from. A field has no value if it loads past the end or divides by zero. */
#pragma once

#include <glib.h>
#include <linux/bpf.h>
#include <stdbool.h>
#include <stdint.h>

/* Beside the operations of classic BPF, which are multiples of 0x10. */
enum {
    FIELD_CONSTANT = 1,
    FIELD_LENGTH,
    FIELD_LOAD,
    FIELD_BELOW, /* 1 if left < right, else 0 */
};

struct field {
    uint32_t op;
    uint32_t value;                   /* the constant, or the load's offset */
    uint32_t size;                    /* of the load */
    const struct field *left, *right; /* a load's computed offset, if it has one, is `left` */

    uint32_t id;     /* from 1, in order of first use */
    uint32_t bits;   /* those that its value can have set */
    uint32_t weight; /* the operations that computing it takes */
};

/* The field lies within low to high, or outside them if `negated`. Over all of a field's values,
 * it tests only that the field has one. */
struct test {
    const struct field *field;
    uint32_t low, high;
    bool negated;
    bool popular; /* many rules make this very test */
};

/* The set that owns the fields: a GHashTable. */
GHashTable *fields_new(void);

const struct field *field_constant(GHashTable *fields, uint32_t value);
const struct field *field_length(GHashTable *fields);
const struct field *field_load(GHashTable *fields, const struct field *base, uint32_t offset,
                               uint32_t size);
const struct field *field_compute(GHashTable *fields, uint32_t op, const struct field *left,
                                  const struct field *right);

/* As tcpdump writes it. */
void field_print(GString *out, const struct field *field);

static inline bool field_is_constant(const struct field *field)
{
    return field->op == FIELD_CONSTANT;
}

/* The load that the field is, or masks; else NULL. */
static inline const struct field *field_masked_load(const struct field *field)
{
    if (field->op == BPF_AND && field_is_constant(field->right))
        field = field->left;
    return field->op == FIELD_LOAD ? field : NULL;
}

static inline bool test_is_presence(const struct test *test)
{
    return !test->negated && test->low == 0 && test->high >= test->field->bits;
}
