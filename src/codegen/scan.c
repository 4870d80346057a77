/* Most packets miss most rules, so a rule is in two parts. In line stand its gates: the rarest test
 * of each of its clauses. If none passes, the rule cannot match, and no branch was taken. Out of
 * line stands the whole rule, which alone decides. Fields that several gates read are kept on the
 * stack. */
#include "codegen/scan.h"

#include "codegen/lift.h"
#include "codegen/lower.h"
#include "codegen/slots.h"
#include "codegen/test.h"

enum {
    BLOCK_RULES = 512, /* rules that share the stack slots */
    FENCE_RULES = 32,
    MOST_GATES = 32,
    LONGEST_GATED = 400, /* classic instructions */
    FLUSH_AT = ASM_REACH * 3 / 4 /* so that no gate needs a relay */,
};

struct block {
    struct assembler *as;
    const struct rules *rules;
    size_t first, count;
    GArray *gates;               /* struct test */
    guint ends[BLOCK_RULES + 1]; /* rule n has the gates from ends[n] to ends[n + 1] */
};

static bool has_gate(const GArray *gates, guint from, const struct clause *clause)
{
    for (guint i = from; i < gates->len; i++) {
        for (unsigned j = 0; j < clause->count; j++) {
            if (test_implies(&clause->tests[j], &g_array_index(gates, struct test, i)))
                return true;
        }
    }
    return false;
}

/* Adds none if they would seldom spare the rule. */
static void choose_gates(GArray *gates, const GArray *clauses)
{
    guint from = gates->len;
    double total = 0;

    for (guint i = 0; i < clauses->len && total < 1; i++) {
        const struct clause *clause = &g_array_index(clauses, struct clause, i);
        const struct test *best = NULL;
        double least = 1;

        if (has_gate(gates, from, clause))
            continue;
        for (unsigned j = 0; j < clause->count; j++) {
            double chance = test_chance(&clause->tests[j]);

            if (chance < least) {
                least = chance;
                best = &clause->tests[j];
            }
        }
        total += gates->len - from < MOST_GATES ? least : 1;
        if (best)
            g_array_append_val(gates, *best);
    }
    if (total >= 1)
        g_array_set_size(gates, from);
}

static void plan_block(struct block *block, GHashTable *fields)
{
    g_autoptr(GArray) clauses = g_array_new(false, false, sizeof(struct clause));
    struct classic code;

    for (size_t i = 0; i < block->count; i++) {
        rules_code(block->rules, block->first + i, &code);
        if (code.count <= LONGEST_GATED && lift_rule(fields, &code, clauses))
            choose_gates(block->gates, clauses);
        block->ends[i + 1] = block->gates->len;
    }
}

static void emit_rule(const struct block *block, struct slots *slots, size_t number)
{
    struct assembler *as = block->as;
    size_t rule = block->first + number;
    guint from = block->ends[number], to = block->ends[number + 1];
    label_t whole = asm_label(as), next = asm_label(as);
    struct classic code;

    asm_own(as, rule);
    for (guint i = from; i < to; i++)
        slots_prepare(slots, &g_array_index(block->gates, struct test, i));
    for (guint i = from; i < to; i++)
        slots_test(slots, &g_array_index(block->gates, struct test, i), whole);
    asm_cold(as, from < to);
    asm_place(as, whole);
    rules_code(block->rules, rule, &code);
    lower_rule(as, &code, next);
    asm_return(as, rules_action(block->rules, rule) == ACTION_DROP ? XDP_DROP : XDP_PASS);
    asm_cold(as, false);
    asm_place(as, next);
    asm_own(as, ASM_NO_RULE);
}

static void emit_block(struct assembler *as, const struct rules *rules, size_t first, size_t count)
{
    g_autoptr(GHashTable) fields = fields_new();

    g_autoptr(GArray) gates = g_array_new(false, false, sizeof(struct test));
    struct block block = {as, rules, first, count, gates};
    label_t after = asm_label(as);

    plan_block(&block, fields);
    if (count >= FENCE_RULES)
        scan_fence(as, after);
    g_auto(Slots) slots = slots_new(as, gates);

    for (size_t i = 0; i < count; i++) {
        if (asm_unflushed(as) > FLUSH_AT)
            asm_flush_cold(as);
        emit_rule(&block, &slots, i);
    }
    asm_place(as, after);
}

void scan_fence(struct assembler *as, label_t after)
{
    label_t always = asm_label(as);

    reader_length(&(struct reader){as}, REG_A);
    asm_if_imm(as, BPF_JMP32 | BPF_JNE, REG_A, 0, always);
    asm_goto(as, after);
    asm_place(as, always);
}

bool scan_check_size(const struct assembler *as, GError **error)
{
    enum {
        VERIFIER_LIMIT = 1000000
    };

    return asm_size(as) <= VERIFIER_LIMIT ||
           error_set(error, STATUS_USAGE, "past the verifier's limit of 1,000,000 instructions");
}

bool scan_emit(struct assembler *as, const struct rules *rules, size_t first, size_t end,
               GError **error)
{
    if (first < end)
        reader_load_end(as);
    for (; first < end; first += BLOCK_RULES) {
        emit_block(as, rules, first, MIN(end - first, BLOCK_RULES));
        if (!scan_check_size(as, error))
            return false;
    }
    return true;
}
