#include "codegen/layout.h"

#include <string.h>

#include "codegen/scan.h"

extern const struct layout layout_merged, layout_tail, layout_tail_indirect, layout_calls,
    layout_dispatcher, layout_indexed;

const struct layout *const layouts[] = {
    &layout_merged,  &layout_tail, &layout_tail_indirect, &layout_calls, &layout_dispatcher,
    &layout_indexed, NULL,
};

const struct layout *layout_find(const char *name, GError **error)
{
    g_autoptr(GString) known = g_string_new(NULL);

    for (const struct layout *const *layout = layouts; *layout; layout++) {
        if (g_ascii_strcasecmp((*layout)->name, name) == 0)
            return *layout;
        g_string_append_printf(known, "%s%s", known->len ? ", " : "", (*layout)->name);
    }
    error_set(error, STATUS_USAGE, "there is no layout \"%s\": choose from %s", name, known->str);
    return NULL;
}

void layout_advise(const struct layout *layout, GError **error)
{
    if (!error || error_status(*error) != STATUS_USAGE || !strstr((*error)->message, "limit of"))
        return;
    g_autofree char *cause = (*error)->message;

    (*error)->message =
        g_strconcat(cause,
                    layout == &layout_indexed
                        ? "; the `tail` layout gives each ruleset a limit of its own"
                        : "; use the `indexed` layout, or `tail` with more --rulesets (34 at most)",
                    NULL);
}

struct object *layout_build(const struct layout *layout, const struct plan *plan, GError **error)
{
    g_autoptr(Object) object = object_new(HOOK_XDP);

    if (layout->most_rulesets && plan->rulesets > layout->most_rulesets) {
        error_set(
            error, STATUS_USAGE,
            "`%s` cannot hold %zu rulesets: %s. Cut the rules into fewer with --rulesets %zu, "
            "or use `merged` or `indexed`",
            layout->name, plan->rulesets, layout->limit, layout->most_rulesets);
        return NULL;
    }
    if (layout->emit(object, plan, error))
        return g_steal_pointer(&object);
    g_prefix_error(error, "`%s` cannot hold these rules: ", layout->name);
    layout_advise(layout, error);
    return NULL;
}

size_t layout_hops(const struct layout *layout, size_t rulesets)
{
    return layout->hop == HOP_CALL ? rulesets : layout->hop == HOP_TAIL_CALL ? rulesets - 1 : 0;
}

bool layout_scan(struct assembler *as, const struct plan *plan, size_t ruleset, GError **error)
{
    ruleset += plan->first;
    return !plan->rules || scan_emit(as, plan->rules, rules_start(plan->rules, ruleset),
                                     rules_start(plan->rules, ruleset + 1), error);
}

uint32_t layout_declare(struct object *object, size_t ruleset, bool function)
{
    g_autofree char *name = g_strdup_printf("ruleset_%02zu", ruleset + 1);

    if (function)
        return object_add_function(object, name);
    return object_add_program(object, ruleset ? name : "ruleset");
}
