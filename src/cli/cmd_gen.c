#include "base/file.h"
#include "cli/selection.h"
#include "codegen/layout.h"
#include "codegen/listing.h"

enum {
    KEY_LAYOUT = 0x100,
    KEY_PRINT_RULES,
    KEY_LISTING,
    KEY_EXPLAIN
};

struct gen {
    struct selection selection;
    const char *layout, *output;
    bool print_rules, listing, explain;
};

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
    struct gen *gen = state->input;

    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &gen->selection;
        return 0;
    case KEY_LAYOUT:
        gen->layout = arg;
        return 0;
    case 'o':
        gen->output = arg;
        return 0;
    case KEY_PRINT_RULES:
        gen->print_rules = true;
        return 0;
    case KEY_LISTING:
        gen->listing = true;
        return 0;
    case KEY_EXPLAIN:
        gen->explain = true;
        return 0;
    case ARGP_KEY_END:
        if (!gen->output && !gen->print_rules && !gen->listing && !gen->explain)
            argp_error(state, "give -o FILE.o, --print-rules, --listing or --explain");
        if (gen->explain && gen->layout && g_ascii_strcasecmp(gen->layout, "indexed") != 0)
            argp_error(state, "--explain is for the indexed layout");
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static void print_rules(const struct rules *rules, const GPtrArray *notes)
{
    for (size_t i = 0; i < rules_count(rules); i++) {
        g_autofree char *text = rules_text(rules, i);

        if (notes)
            printf("%s  # %s\n", text, (char *)notes->pdata[i]);
        else
            puts(text);
    }
}

static bool run(int argc, char **argv, GError **error)
{
    static const struct argp_option options[] = {
        {"layout", KEY_LAYOUT, "LAYOUT", 0, "How to join the rulesets (default: merged)"},
        {"output", 'o', "FILE.o", 0, "Write the object there"},
        {"print-rules", KEY_PRINT_RULES, NULL, 0, "Print the rules, as a rule file"},
        {"listing", KEY_LISTING, NULL, 0, "Print the instructions, under the rule of each"},
        {"explain", KEY_EXPLAIN, NULL, 0, "Print how the indexed layout finds each rule"},
        {0},
    };
    const struct argp argp = {
        options, parse_option, NULL,
        "Compiles rules to an XDP object that a libbpf loader can load. It needs no root."
        "\vExample:\n  dropbench gen --rules 300 --layout tail -o tail.o",
        (const struct argp_child[]){{&ruleset_argp, 0, "Rules:", 1}, {0}}};
    g_auto(Workload) workload = {0};
    struct gen gen = {0};

    command_parse(&argp, argc, argv, &gen);
    const char *usual = gen.explain ? "indexed" : "merged";
    const struct layout *layout = layout_find(gen.layout ? gen.layout : usual, error);

    if (!layout || !selection_load(&gen.selection, &workload, error))
        return false;
    if (gen.print_rules && !gen.explain)
        print_rules(workload.rules, NULL);
    if (!gen.output && !gen.listing && !gen.explain)
        return true;

    g_autoptr(GPtrArray) notes = gen.explain ? g_ptr_array_new_with_free_func(g_free) : NULL;
    const struct plan plan = {workload.rules, rules_rulesets(workload.rules), .notes = notes};
    g_autoptr(Object) object = layout_build(layout, &plan, error);

    if (!object)
        return false;
    if (notes)
        print_rules(workload.rules, notes);
    if (gen.listing)
        listing_print(stdout, object, workload.rules);
    g_autoptr(GBytes) elf = gen.output ? object_write(object) : NULL;

    return !elf || file_write(gen.output, g_bytes_get_data(elf, NULL),
                              (gssize)g_bytes_get_size(elf), error);
}

const struct command command_gen = {"gen", "Compile rules to an XDP object", run};
