#include "codegen/field.h"

static guint hash_field(const void *data)
{
    const struct field *field = data;
    guint hash = field->op + 257 * field->size + 65599 * field->value;

    return hash * 31 + (field->left ? field->left->id * 8191 : 0) +
           (field->right ? field->right->id * 131071 : 0);
}

static gboolean equal_fields(const void *one, const void *other)
{
    const struct field *a = one, *b = other;

    return a->op == b->op && a->value == b->value && a->size == b->size && a->left == b->left &&
           a->right == b->right;
}

GHashTable *fields_new(void)
{
    return g_hash_table_new_full(hash_field, equal_fields, g_free, NULL);
}

static const struct field *intern(GHashTable *fields, struct field wanted)
{
    struct field *field = g_hash_table_lookup(fields, &wanted);

    if (field)
        return field;
    wanted.id = g_hash_table_size(fields) + 1;
    wanted.weight = (wanted.op != FIELD_CONSTANT) + (wanted.left ? wanted.left->weight : 0) +
                    (wanted.right ? wanted.right->weight : 0);
    field = g_memdup2(&wanted, sizeof(wanted));
    g_hash_table_add(fields, field);
    return field;
}

/* All bits up to the value's highest. */
static uint32_t span(uint64_t value)
{
    return value > UINT32_MAX ? UINT32_MAX : (uint32_t)((UINT64_C(1) << g_bit_storage(value)) - 1);
}

const struct field *field_constant(GHashTable *fields, uint32_t value)
{
    return intern(fields, (struct field){FIELD_CONSTANT, value, .bits = value});
}

const struct field *field_length(GHashTable *fields)
{
    return intern(fields, (struct field){FIELD_LENGTH, .bits = UINT32_MAX});
}

const struct field *field_load(GHashTable *fields, const struct field *base, uint32_t offset,
                               uint32_t size)
{
    uint64_t total = offset;

    /* A constant moves from the base to the offset, unless the sum could have wrapped. */
    while (base && base->op == BPF_ADD && field_is_constant(base->right) &&
           (uint64_t)base->left->bits + base->right->value <= UINT32_MAX) {
        total += base->right->value;
        base = base->left;
    }
    if (base && field_is_constant(base)) {
        total += base->value;
        base = NULL;
    }
    return intern(fields, (struct field){FIELD_LOAD, MIN(total, UINT32_MAX), size, base,
                                         .bits = UINT32_MAX >> (32 - 8 * size)});
}

static uint32_t fold(uint32_t op, uint32_t a, uint32_t b)
{
    switch (op) {
    case BPF_ADD:
        return a + b;
    case BPF_SUB:
        return a - b;
    case BPF_MUL:
        return a * b;
    case BPF_DIV:
        return b ? a / b : 0;
    case BPF_MOD:
        return b ? a % b : 0;
    case BPF_OR:
        return a | b;
    case BPF_AND:
        return a & b;
    case BPF_XOR:
        return a ^ b;
    case BPF_LSH:
        return b < 32 ? a << b : 0;
    case BPF_RSH:
        return b < 32 ? a >> b : 0;
    default:
        return a < b;
    }
}

static uint32_t possible_bits(uint32_t op, const struct field *left, const struct field *right)
{
    switch (op) {
    case BPF_ADD:
        return span((uint64_t)left->bits + right->bits);
    case BPF_MUL:
        return span((uint64_t)left->bits * right->bits);
    case BPF_DIV:
    case BPF_MOD:
        return span(left->bits);
    case BPF_AND:
        return left->bits & right->bits;
    case BPF_OR:
    case BPF_XOR:
        return left->bits | right->bits;
    case BPF_LSH:
    case BPF_RSH:
        return field_is_constant(right) ? fold(op, left->bits, right->value) : UINT32_MAX;
    case FIELD_BELOW:
        return 1;
    default:
        return UINT32_MAX;
    }
}

const struct field *field_compute(GHashTable *fields, uint32_t op, const struct field *left,
                                  const struct field *right)
{
    bool commutes =
        op == BPF_ADD || op == BPF_MUL || op == BPF_AND || op == BPF_OR || op == BPF_XOR;

    if (field_is_constant(left) && field_is_constant(right))
        return field_constant(fields, fold(op, left->value, right->value));
    if (commutes &&
        (field_is_constant(left) || (!field_is_constant(right) && left->id > right->id)))
        return field_compute(fields, op, right, left);
    uint32_t bits = possible_bits(op, left, right);

    if (bits == 0)
        return field_constant(fields, 0);
    if (op == BPF_AND && field_is_constant(right)) {
        if (bits == left->bits)
            return left;
        if (left->op == BPF_AND && field_is_constant(left->right))
            left = left->left;
        right = field_constant(fields, bits);
    }
    return intern(fields, (struct field){op, .left = left, .right = right, .bits = bits});
}

void field_print(GString *out, const struct field *field)
{
    static const char *const signs[] = {"+", "-", "*", "/", "|", "&", "<<", ">>", "", "%", "^"};

    if (field->op == FIELD_CONSTANT) {
        g_string_append_printf(out, field->value < 16 ? "%u" : "%#x", field->value);
    } else if (field->op == FIELD_LENGTH) {
        g_string_append(out, "len");
    } else if (field->op == FIELD_LOAD) {
        g_string_append(out, "ether[");
        if (field->left)
            field_print(out, field->left);
        g_string_append_printf(out, "%s%u:%u]", field->left ? " + " : "", field->value,
                               field->size);
    } else {
        g_string_append_c(out, '(');
        field_print(out, field->left);
        g_string_append_printf(out, " %s ", field->op == FIELD_BELOW ? "<" : signs[field->op >> 4]);
        field_print(out, field->right);
        g_string_append_c(out, ')');
    }
}
