/* Runs the code on fields in place of numbers, down both sides of each branch. On the way back,
 * each load and branch adds its test to the clauses found beyond it. */
#include "codegen/lift.h"

#include "codegen/opcode.h"
#include "codegen/test.h"

enum {
    MOST_WEIGHT = 14,
    MOST_DEPTH = 1500,
    WORK_PER_INSN = 200
};

struct machine {
    const struct field *a, *x, *memory[CLASSIC_MEMORY_WORDS];
};

struct lifter {
    GHashTable *fields;
    const struct classic *code;
    GArray *clauses;
    int64_t work; /* what is left; below 0, the lift has failed */
    unsigned depth;
};

static struct clause *clause_at(const struct lifter *lifter, guint index)
{
    return &g_array_index(lifter->clauses, struct clause, index);
}

static bool clause_implies(const struct clause *clause, const struct test *test)
{
    for (unsigned i = 0; i < clause->count; i++) {
        if (test_implies(&clause->tests[i], test))
            return true;
    }
    return false;
}

/* False if no packet can pass the clause any more. */
static bool restrict_clause(struct lifter *lifter, struct clause *clause, struct test test)
{
    unsigned kept = 0;

    lifter->work--;
    if (clause_implies(clause, &test))
        return true;
    for (unsigned i = 0; i < clause->count; i++) {
        const struct test *old = &clause->tests[i];
        struct test opposite = {old->field, old->low, old->high, !old->negated};

        if (old->field != test.field)
            continue;
        if (!test_is_presence(&opposite) && test_implies(&test, &opposite))
            return false;
        if (!old->negated && !test.negated)
            test = (struct test){test.field, MAX(test.low, old->low), MIN(test.high, old->high)};
    }
    for (unsigned i = 0; i < clause->count; i++) {
        if (!test_implies(&test, &clause->tests[i]))
            clause->tests[kept++] = clause->tests[i];
    }
    if (kept == CLAUSE_TESTS)
        lifter->work = -1;
    else
        clause->tests[kept++] = test;
    clause->count = kept;
    return true;
}

/* Whether one of the clauses `from` to `to` passes whenever this one does. */
static bool is_absorbed(struct lifter *lifter, const struct clause *clause, guint from, guint to)
{
    for (guint i = from; i < to && lifter->work-- > 0; i++) {
        const struct clause *other = clause_at(lifter, i);
        unsigned implied = 0;

        while (implied < other->count && clause_implies(clause, &other->tests[implied]))
            implied++;
        if (implied == other->count)
            return true;
    }
    return false;
}

static void walk(struct lifter *lifter, size_t pc, struct machine machine);

/* A clause beyond one side needs no test for the branch if the other side would match too. So
 * `a or b` is two plain clauses, and not `a` and `b and not a`. */
static void fork_on(struct lifter *lifter, const struct test sides[2], const size_t targets[2],
                    const struct machine *machine)
{
    guint bounds[3] = {lifter->clauses->len}, kept = bounds[0];

    for (int side = 0; side < 2; side++) {
        walk(lifter, targets[side], *machine);
        bounds[side + 1] = lifter->clauses->len;
    }
    g_autofree bool *absorbed = g_new0(bool, bounds[2] - bounds[0] + 1);

    for (guint i = bounds[0]; i < bounds[2]; i++) {
        int other = i < bounds[1];

        absorbed[i - bounds[0]] =
            is_absorbed(lifter, clause_at(lifter, i), bounds[other], bounds[other + 1]);
    }
    for (guint i = bounds[0]; i < bounds[2]; i++) {
        if (!absorbed[i - bounds[0]] &&
            !restrict_clause(lifter, clause_at(lifter, i), sides[i >= bounds[1]]))
            continue;
        if (i >= bounds[1] && absorbed[i - bounds[0]] &&
            is_absorbed(lifter, clause_at(lifter, i), bounds[0], kept))
            continue;
        if (kept != i)
            *clause_at(lifter, kept) = *clause_at(lifter, i);
        kept++;
    }
    g_array_set_size(lifter->clauses, kept);
}

/* Goes to targets[0] if the test passes, and to targets[1] if not. */
static void decide(struct lifter *lifter, struct test test, const size_t targets[2],
                   const struct machine *machine)
{
    struct test sides[2] = {test, {test.field, test.low, test.high, !test.negated}};
    enum truth truth = test_simplify(lifter->fields, &sides[0]);

    if (truth != TRUTH_DEPENDS || targets[0] == targets[1]) {
        walk(lifter, targets[truth == TRUTH_NEVER], *machine);
        return;
    }
    test_simplify(lifter->fields, &sides[1]);
    fork_on(lifter, sides, targets, machine);
}

static struct test branch_test(GHashTable *fields, const struct classic_insn *insn,
                               const struct machine *machine)
{
    const struct field *a = machine->a, *x = machine->x;
    bool constant = BPF_SRC(insn->code) == BPF_K || field_is_constant(x);
    uint32_t k = BPF_SRC(insn->code) == BPF_K ? insn->k : x->value;

    switch (BPF_OP(insn->code)) {
    case BPF_JEQ:
        return constant ? (struct test){a, k, k}
                        : (struct test){field_compute(fields, BPF_XOR, a, x)};
    case BPF_JGT:
        return constant ? (struct test){a, 0, k, true}
                        : (struct test){field_compute(fields, FIELD_BELOW, x, a), 1, 1};
    case BPF_JGE:
        return constant ? (struct test){a, k, UINT32_MAX}
                        : (struct test){field_compute(fields, FIELD_BELOW, a, x)};
    default:
        x = constant ? field_constant(fields, k) : x;
        return (struct test){field_compute(fields, BPF_AND, a, x), 0, 0, true};
    }
}

/* Sets `needed` to the packet load, if it is one. */
static const struct field *load(GHashTable *fields, const struct classic_insn *insn,
                                const struct machine *machine, const struct field **needed)
{
    if (BPF_MODE(insn->code) == BPF_IMM)
        return field_constant(fields, insn->k);
    if (BPF_MODE(insn->code) == BPF_MEM)
        return machine->memory[insn->k];
    if (BPF_MODE(insn->code) == BPF_LEN)
        return field_length(fields);
    *needed = field_load(fields, BPF_MODE(insn->code) == BPF_IND ? machine->x : NULL, insn->k,
                         classic_load_size(insn->code));
    if (BPF_MODE(insn->code) != BPF_MSH)
        return *needed;
    return field_compute(fields, BPF_LSH,
                         field_compute(fields, BPF_AND, *needed, field_constant(fields, 0xf)),
                         field_constant(fields, 2));
}

static const struct field *compute(GHashTable *fields, const struct classic_insn *insn,
                                   const struct machine *machine)
{
    if (BPF_OP(insn->code) == BPF_NEG)
        return field_compute(fields, BPF_SUB, field_constant(fields, 0), machine->a);
    return field_compute(fields, BPF_OP(insn->code), machine->a,
                         BPF_SRC(insn->code) == BPF_X ? machine->x
                                                      : field_constant(fields, insn->k));
}

static void run(struct lifter *lifter, size_t pc, struct machine *machine)
{
    const struct classic_insn *insn = &lifter->code->insns[pc];
    const size_t accept = lifter->code->count, reject = accept + 1;
    const struct field *needed = NULL;
    guint first = lifter->clauses->len;

    switch (BPF_CLASS(insn->code)) {
    case BPF_RET:
        if (BPF_RVAL(insn->code) == BPF_A)
            decide(lifter, (struct test){machine->a}, (size_t[]){reject, accept}, machine);
        else
            walk(lifter, insn->k ? accept : reject, *machine);
        return;
    case BPF_JMP:
        if (BPF_OP(insn->code) == BPF_JA)
            walk(lifter, pc + 1 + insn->k, *machine);
        else
            decide(lifter, branch_test(lifter->fields, insn, machine),
                   (size_t[]){pc + 1 + insn->jt, pc + 1 + insn->jf}, machine);
        return;
    case BPF_ALU:
        machine->a = compute(lifter->fields, insn, machine);
        if (insn->code != (BPF_ALU | BPF_DIV | BPF_X) && insn->code != (BPF_ALU | BPF_MOD | BPF_X))
            break;
        decide(lifter, (struct test){machine->x}, (size_t[]){reject, pc + 1}, machine);
        return;
    case BPF_LD:
        machine->a = load(lifter->fields, insn, machine, &needed);
        break;
    case BPF_LDX:
        machine->x = load(lifter->fields, insn, machine, &needed);
        break;
    case BPF_MISC:
        machine->a = machine->x = BPF_MISCOP(insn->code) == BPF_TAX ? machine->a : machine->x;
        break;
    default:
        machine->memory[insn->k] = insn->code == BPF_ST ? machine->a : machine->x;
    }
    walk(lifter, pc + 1, *machine);
    for (guint i = first; needed && i < lifter->clauses->len; i++)
        restrict_clause(lifter, clause_at(lifter, i), (struct test){needed, 0, needed->bits});
}

/* Appends the clauses under which the code from `pc` on matches. One past the end is a match, and
 * two past it a miss. */
static void walk(struct lifter *lifter, size_t pc, struct machine machine)
{
    if (machine.a->weight > MOST_WEIGHT || lifter->depth > MOST_DEPTH)
        lifter->work = -1;
    if (lifter->work-- < 0 || pc > lifter->code->count)
        return;
    if (pc == lifter->code->count) {
        g_array_set_size(lifter->clauses, lifter->clauses->len + 1);
        clause_at(lifter, lifter->clauses->len - 1)->count = 0;
        return;
    }
    lifter->depth++;
    run(lifter, pc, &machine);
    lifter->depth--;
}

bool lift_rule(GHashTable *fields, const struct classic *code, GArray *clauses)
{
    const struct field *zero = field_constant(fields, 0);
    struct lifter lifter = {fields, code, clauses, WORK_PER_INSN * (int64_t)code->count};
    size_t tests = 0;

    g_array_set_size(clauses, 0);
    walk(&lifter, 0, (struct machine){zero, zero});
    for (guint i = 0; i < clauses->len; i++)
        tests += clause_at(&lifter, i)->count;
    return lifter.work >= 0 && tests <= 8 * code->count;
}
