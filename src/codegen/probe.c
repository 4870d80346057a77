#include "codegen/probe.h"

void probe_forget(struct probe *probe)
{
    probe->reader = (struct reader){probe->reader.as};
}

/* `depth` counts the memory words that hold outer operands. */
static void evaluate(struct probe *probe, const struct field *field, unsigned depth,
                     label_t missing);

static void load_unswapped(struct probe *probe, const struct field *load, unsigned depth,
                           label_t missing)
{
    const struct field *base = load->left;
    uint32_t reach = MIN((uint64_t)load->value + load->size, UINT32_MAX);

    if (base && !reader_has_cursor(&probe->reader, base->id, reach)) {
        enum reg offset = base == probe->base ? REG_BASE : REG_A;

        if (offset == REG_A)
            evaluate(probe, base, depth, missing);
        reader_aim(&probe->reader, offset, base->bits, reach, base->id, missing);
    }
    reader_load(&probe->reader, REG_A, (struct access){base, load->value, load->size}, missing);
}

static void evaluate(struct probe *probe, const struct field *field, unsigned depth,
                     label_t missing)
{
    struct assembler *as = probe->reader.as;

    if (field->op == FIELD_CONSTANT) {
        asm_imm(as, BPF_ALU | BPF_MOV, REG_A, field->value);
    } else if (field->op == FIELD_LENGTH) {
        reader_length(&probe->reader, REG_A);
    } else if (field->op == FIELD_LOAD) {
        load_unswapped(probe, field, depth, missing);
        asm_swap(as, REG_A, field->size);
    } else if (field_is_constant(field->right) && field->right->value && field->op != FIELD_BELOW) {
        evaluate(probe, field->left, depth, missing);
        asm_imm(as, BPF_ALU | field->op, REG_A, field->right->value);
    } else {
        evaluate(probe, field->right, depth, missing);
        asm_store(as, 8, R10, reader_memory_word(depth), REG_A);
        evaluate(probe, field->left, depth + 1, missing);
        asm_load(as, 8, REG_X, R10, reader_memory_word(depth));
        if (field->op == FIELD_BELOW) {
            asm_reg(as, BPF_ALU64 | BPF_SUB, REG_A, REG_X);
            asm_imm(as, BPF_ALU64 | BPF_RSH, REG_A, 63);
        } else {
            reader_compute(as, field->op, missing);
        }
    }
}

void probe_field(struct probe *probe, const struct field *field, label_t missing)
{
    evaluate(probe, field, 0, missing);
}

void probe_compare(struct assembler *as, const struct test *test, bool when, label_t target)
{
    bool inside = when != test->negated;

    if (test->low == test->high) {
        asm_if_imm(as, BPF_JMP32 | (inside ? BPF_JEQ : BPF_JNE), REG_A, test->low, target);
    } else if (test->low == 0) {
        asm_if_imm(as, BPF_JMP32 | (inside ? BPF_JLE : BPF_JGT), REG_A, test->high, target);
    } else if (test->high >= test->field->bits) {
        asm_if_imm(as, BPF_JMP32 | (inside ? BPF_JGE : BPF_JLT), REG_A, test->low, target);
    } else {
        asm_reg(as, BPF_ALU | BPF_MOV, REG_X, REG_A);
        asm_imm(as, BPF_ALU | BPF_SUB, REG_X, test->low);
        asm_if_imm(as, BPF_JMP32 | (inside ? BPF_JLE : BPF_JGT), REG_X, test->high - test->low,
                   target);
    }
}

void probe_wire_field(struct probe *probe, const struct field *field, label_t missing)
{
    const struct field *load = field_masked_load(field);

    load_unswapped(probe, load, 0, missing);
    if (load != field)
        asm_imm(probe->reader.as, BPF_ALU | BPF_AND, REG_A,
                reader_wire_order(field->bits, load->size));
}

void probe_wire_compare(struct assembler *as, const struct test *test, bool when, label_t target)
{
    uint32_t value = reader_wire_order(test->low, field_masked_load(test->field)->size);

    probe_compare(as, &(struct test){test->field, value, value, test->negated}, when, target);
}

void probe_test(struct probe *probe, const struct test *test, bool when, label_t target,
                label_t missing)
{
    struct assembler *as = probe->reader.as;

    if (field_masked_load(test->field) && test->low == test->high) {
        probe_wire_field(probe, test->field, missing);
        probe_wire_compare(as, test, when, target);
        return;
    }
    probe_field(probe, test->field, missing);
    if (!test_is_presence(test))
        probe_compare(as, test, when, target);
    else if (when)
        asm_goto(as, target);
}

void probe_keep_base(struct probe *probe, const struct field *base, label_t missing)
{
    if (probe->base || base->bits >= READER_SMALL)
        return;
    probe_field(probe, base, missing);
    asm_reg(probe->reader.as, BPF_ALU64 | BPF_MOV, REG_BASE, REG_A);
    probe->base = base;
}
