#include "cli/selection.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/log.h"
#include "codegen/layout.h"
#include "kernel/fill.h"

enum {
    KEY_RULES = 0x2000,
    KEY_RULESETS,
    KEY_KIND,
    KEY_SEED,
    KEY_FILE,
    KEY_LIST,
    KEY_LAYOUTS,
    KEY_OBJECT,
    KEY_FILL,
    KEY_PCAP
};

enum {
    MOST_GENERATED = 100000,
    PAPER_RULES = 600
};

/* Takes the words up to the next option too, as a shell pattern gives them. */
static void add_paths(GPtrArray **paths, const char *path, struct argp_state *state)
{
    if (!*paths)
        *paths = g_ptr_array_new_null_terminated(1, g_free, true);
    g_ptr_array_add(*paths, g_strdup(path));
    while (state->next < state->argc && state->argv[state->next][0] != '-')
        g_ptr_array_add(*paths, g_strdup(state->argv[state->next++]));
}

static void print_choices(void)
{
    puts("Kinds of generated rules:");
    for (size_t i = 0; rules_kind_name(i); i++)
        printf("  %s\n", rules_kind_name(i));
    puts("Layouts:");
    for (const struct layout *const *layout = layouts; *layout; layout++)
        printf("  %-15s%s\n", (*layout)->name, (*layout)->summary);
}

static error_t parse_ruleset(int key, char *arg, struct argp_state *state)
{
    struct selection *selection = state->input;

    selection->generated |= key == KEY_RULES || key == KEY_KIND;
    switch (key) {
    case KEY_RULES:
        selection->rules = command_number(state, "--rules", arg, 1, MOST_GENERATED);
        return 0;
    case KEY_RULESETS:
        selection->rulesets = command_number(state, "--rulesets", arg, 1, MOST_GENERATED);
        return 0;
    case KEY_KIND:
        selection->kind = arg;
        return 0;
    case KEY_SEED:
        selection->seed = command_number(state, "--seed", arg, 0, UINT32_MAX);
        return 0;
    case KEY_FILE:
        add_paths(&selection->files, arg, state);
        return 0;
    case KEY_LIST:
        print_choices();
        exit(STATUS_OK);
    case ARGP_KEY_INIT:
        selection->seed = 1;
        return 0;
    case ARGP_KEY_END:
        if (selection->files && selection->generated)
            argp_error(state,
                       "--rules and --kind are for generated rules, and do not go with --file");
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

const struct argp ruleset_argp = {
    (const struct argp_option[]){
        {"rules", KEY_RULES, "N", 0, "Generate N rules in each ruleset (default: 1)"},
        {"rulesets", KEY_RULESETS, "M", 0,
         "Generate M rulesets (default: 600/N, within 2 to 20), or cut the files' rules into M"},
        {"kind", KEY_KIND, "KIND", 0, "The kind of rule to generate (default: mixed)"},
        {"seed", KEY_SEED, "S", 0, "For generated rules and the sample of packets (default: 1)"},
        {"file", KEY_FILE, "FILE", 0, "Read one ruleset from a rule or list file; may be repeated"},
        {"list", KEY_LIST, NULL, 0, "List the kinds and the layouts"},
        {0},
    },
    parse_ruleset,
};

char **selection_parse_layouts(struct argp_state *state, const char *text)
{
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    g_auto(GStrv) words = g_strsplit(*text ? text : ",", ",", -1);
    g_autoptr(GError) error = NULL;

    for (char **word = words; *word; word++) {
        bool all = g_ascii_strcasecmp(g_strstrip(*word), "all") == 0;

        for (const struct layout *const *layout = layouts; all && *layout; layout++)
            g_strv_builder_add(names, (*layout)->name);
        if (!all && !layout_find(*word, &error))
            argp_error(state, "%s", error->message);
        if (!all)
            g_strv_builder_add(names, *word);
    }
    return g_strv_builder_end(names);
}

static error_t parse_inputs(int key, char *arg, struct argp_state *state)
{
    struct selection *selection = state->input;

    switch (key) {
    case KEY_LAYOUTS:
        g_strfreev(selection->layouts);
        selection->layouts = selection_parse_layouts(state, arg);
        return 0;
    case KEY_OBJECT:
        add_paths(&selection->objects, arg, state);
        return 0;
    case KEY_FILL:
        add_paths(&selection->fills, arg, state);
        return 0;
    case KEY_PCAP:
        add_paths(&selection->captures, arg, state);
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

const struct argp subjects_argp = {
    (const struct argp_option[]){
        {"layouts", KEY_LAYOUTS, "A,B", 0, "The layouts to run, or `all'"},
        {"object", KEY_OBJECT, "FILE.o[:PROGRAM]", 0, "Run your own XDP object; may be repeated"},
        {"fill", KEY_FILL, "FILE", 0, "Fill the objects' maps and variables from this file"},
        {0},
    },
    parse_inputs,
};

const struct argp capture_argp = {
    (const struct argp_option[]){
        {"pcap", KEY_PCAP, "FILE", 0,
         "Read packets from a capture (- is standard input), in place of the synthetic ones; may "
         "be "
         "repeated"},
        {0},
    },
    parse_inputs,
};

static char **take_paths(GPtrArray **paths)
{
    return *paths ? (char **)g_ptr_array_free(g_steal_pointer(paths), false) : NULL;
}

/* Records the paths, and gives their last parts, for a title. */
static char *record_paths(json_t *inputs, const char *key, char **paths)
{
    enum {
        NAMES_SHOWN = 3
    };
    GString *names = g_string_new(NULL);
    json_t *list = json_array();

    for (int i = 0; paths[i]; i++) {
        g_autofree char *name = g_path_get_basename(paths[i]);

        json_array_append_new(list, json_text(paths[i]));
        if (i <= NAMES_SHOWN)
            g_string_append_printf(names, "%s%s", i ? " + " : "", i < NAMES_SHOWN ? name : "more");
    }
    json_object_set_new(inputs, key, list);
    return g_string_free(names, false);
}

static bool generate_rules(const struct selection *selection, struct workload *workload,
                           GError **error)
{
    size_t each = MAX(selection->rules, 1);
    size_t rulesets = selection->rulesets ? selection->rulesets : CLAMP(PAPER_RULES / each, 2, 20);
    g_autofree char *kind = g_ascii_strdown(selection->kind ? selection->kind : "mixed", -1);

    workload->rules = rules_generate(kind, each * rulesets, selection->seed, error);
    workload->title = g_strdup_printf("%zux%zu %s", rulesets, each, kind);
    json_object_set_new(workload->inputs, "kind", json_text(kind));
    json_object_set_new(workload->inputs, "seed", json_integer(selection->seed));
    return workload->rules && rules_cut(workload->rules, rulesets, error);
}

static bool read_rules(const struct selection *selection, char **files, struct workload *workload,
                       GError **error)
{
    g_autofree char *names = record_paths(workload->inputs, "files", files);

    workload->rules = rules_read((const char *const *)files, error);
    workload->title = selection->rulesets > 1
                          ? g_strdup_printf("%s in %zu rulesets", names, selection->rulesets)
                          : g_strdup(names);
    return workload->rules &&
           (!selection->rulesets || rules_cut(workload->rules, selection->rulesets, error));
}

static void record_rules(json_t *inputs, const struct rules *rules)
{
    g_autofree char *hash = rules_hash(rules);

    json_object_update_new(inputs, json_pack("{s:I, s:I, s:I, s:s}", "rules",
                                             (json_int_t)rules_start(rules, 1), "rulesets",
                                             (json_int_t)rules_rulesets(rules), "total_rules",
                                             (json_int_t)rules_count(rules), "rules_hash", hash));
}

static bool names_layout(char **names, const char *wanted)
{
    while (*names && g_ascii_strcasecmp(*names, wanted) != 0)
        names++;
    return *names;
}

/* Runs of one title form a history, in which the latest stands for all. So a run of other rules, or
 * one that lacks the usual cases, needs a title of its own. */
static void qualify_title(const struct selection *selection, struct workload *workload,
                          const char *objects)
{
    GString *title = g_string_new(workload->title);
    char **names = workload->layouts;

    if (selection->seed != 1)
        g_string_append_printf(title, ", seed %u", selection->seed);
    if (names && !(names_layout(names, "merged") && names_layout(names, "tail"))) {
        g_autofree char *list = g_strjoinv(" + ", names);

        g_string_append_printf(title, ", only %s", list);
    }
    if (objects)
        g_string_append_printf(title, ", with %s", objects);
    g_free(workload->title);
    workload->title = g_string_free(title, false);
}

bool selection_load(struct selection *selection, struct workload *workload, GError **error)
{
    g_auto(GStrv) files = take_paths(&selection->files);
    g_auto(GStrv) fills = take_paths(&selection->fills);

    *workload = (struct workload){
        .inputs = json_object(),
        .layouts = g_steal_pointer(&selection->layouts),
        .objects = take_paths(&selection->objects),
        .captures = take_paths(&selection->captures),
    };
    bool objects_alone = workload->objects && !files && !selection->generated &&
                         !selection->rulesets && !workload->layouts;
    g_autofree char *objects =
        workload->objects ? record_paths(workload->inputs, "objects", workload->objects) : NULL;

    if (workload->captures)
        g_free(record_paths(workload->inputs, "captures", workload->captures));
    if (fills && !(workload->fill = fill_read((const char *const *)fills, error)))
        return false;
    if (objects_alone) {
        workload->title = g_steal_pointer(&objects);
        return true;
    }
    log_progress("compiling rules");
    if (!(files ? read_rules(selection, files, workload, error)
                : generate_rules(selection, workload, error)))
        return false;
    qualify_title(selection, workload, objects);
    record_rules(workload->inputs, workload->rules);
    return true;
}
