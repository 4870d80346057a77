#include "codegen/layout.h"

static bool emit(struct object *object, const struct plan *plan, GError **error)
{
    g_autoptr(Assembler) as = asm_new();

    for (size_t i = 0; i < plan->rulesets; i++) {
        if (!layout_scan(as, plan, i, error))
            return false;
    }
    asm_return(as, XDP_PASS);
    object_define(object, layout_declare(object, 0, false), as);
    return true;
}

const struct layout layout_merged = {"merged", "One program that tries each rule in turn",
                                     .emit = emit};
