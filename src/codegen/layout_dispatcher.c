#include "codegen/layout.h"

static bool emit(struct object *object, const struct plan *plan, GError **error)
{
    /* With one program libxdp replaces the whole dispatcher, and there is no hop to measure. */
    if (plan->rulesets < 2)
        return error_set(error, STATUS_USAGE, "it needs two rulesets or more");
    for (size_t i = 0; plan->rules && i < rules_start(plan->rules, plan->rulesets - 1); i++) {
        if (rules_action(plan->rules, i) == ACTION_DROP)
            continue;
        g_autofree char *origin = rules_origin(plan->rules, i);

        return error_set(error, STATUS_USAGE,
                         "libxdp goes on to the next program after XDP_PASS, so the `pass` rule at "
                         "%s would not be final",
                         origin);
    }
    for (size_t i = 0; i < plan->rulesets; i++) {
        g_autoptr(Assembler) as = asm_new();

        if (!layout_scan(as, plan, i, error))
            return false;
        asm_return(as, XDP_PASS);
        object_define(object, layout_declare(object, i, false), as);
    }
    return true;
}

const struct layout layout_dispatcher = {
    "dispatcher", "A program per ruleset, for libxdp's dispatcher", HOP_CALL,
    10,           "libxdp's dispatcher takes 10 programs",          .dispatcher = true,
    .emit = emit};
