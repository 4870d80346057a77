#include "codegen/layout.h"
#include "codegen/reader.h"

/* The kernel empties a program array when its last descriptor or pin goes, so it is pinned. A
 * loader reuses a pinned map of the same name, so the name is particular to the chain. */
static uint32_t add_chain(struct object *object, const struct plan *plan, bool direct)
{
    g_autofree char *hash = plan->rules ? rules_hash(plan->rules) : g_strdup("empty");
    g_autofree char *name =
        g_strdup_printf("%s_%.16s_%zu", direct ? "tail" : "taili", hash, plan->rulesets);

    return object_add_map(
        object, name,
        &(struct map_spec){BPF_MAP_TYPE_PROG_ARRAY, 4, 4, plan->rulesets - 1, .pinned = true});
}

/* A call that falls through aborts, so that a broken chain cannot pass as a fast one. */
static void emit_call(struct assembler *as, uint32_t chain, uint32_t slot, bool direct)
{
    if (!direct)
        reader_opaque_zero(as, R3);
    asm_imm(as, BPF_ALU | (direct ? BPF_MOV : BPF_ADD), R3, slot);
    asm_symbol(as, R2, chain, 0);
    asm_call_helper(as, BPF_FUNC_tail_call);
    asm_return(as, XDP_ABORTED);
}

static bool emit(struct object *object, const struct plan *plan, bool direct, GError **error)
{
    uint32_t chain = plan->rulesets > 1 ? add_chain(object, plan, direct) : 0;

    for (size_t i = 0; i < plan->rulesets; i++) {
        g_autoptr(Assembler) as = asm_new();
        uint32_t program = layout_declare(object, i, false);

        if (!layout_scan(as, plan, i, error))
            return false;
        if (i + 1 < plan->rulesets)
            emit_call(as, chain, i, direct);
        else
            asm_return(as, XDP_PASS);
        object_define(object, program, as);
        if (i > 0)
            object_add_slot(object, chain, program);
    }
    return true;
}

static bool emit_direct(struct object *object, const struct plan *plan, GError **error)
{
    return emit(object, plan, true, error);
}

static bool emit_indirect(struct object *object, const struct plan *plan, GError **error)
{
    return emit(object, plan, false, error);
}

#define LIMIT 34, "the kernel allows 33 tail calls, so 34 programs"

const struct layout layout_tail = {"tail",
                                   "A program per ruleset; tail calls with a constant index",
                                   HOP_TAIL_CALL, LIMIT, .emit = emit_direct};

const struct layout layout_tail_indirect = {"tail-indirect",
                                            "The same, with an index that the verifier cannot know",
                                            HOP_TAIL_CALL, LIMIT, .emit = emit_indirect};
