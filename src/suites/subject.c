#include "suites/subject.h"

#include <string.h>

#include "base/log.h"
#include "codegen/yardstick.h"
#include "kernel/fill.h"
#include "kernel/inspect.h"

static void free_subject(void *data)
{
    struct subject *subject = data;

    program_free(subject->program);
    g_bytes_unref(subject->spec.elf);
    g_free((char *)subject->spec.name);
    g_free((char *)subject->spec.entry);
    g_free(subject);
}

GPtrArray *subjects_new(void)
{
    return g_ptr_array_new_with_free_func(free_subject);
}

static struct subject *add(GPtrArray *subjects, json_t *result, const char *name, enum role role)
{
    static const char *const roles[] = {"layout",   "object",    "part",
                                        "baseline", "reference", "control"};
    struct subject *subject = g_new0(struct subject, 1);

    subject->role = role;
    subject->item = result_add_case(result, name);
    subject->spec.name = role == ROLE_OBJECT ? g_strdup(name) : g_strdup_printf("`%s`", name);
    result_set_param(subject->item, "role", json_string(roles[role]));
    g_ptr_array_add(subjects, subject);
    return subject;
}

static bool load(struct subject *subject, GError **error)
{
    log_progress("loading %s", subject_name(subject));
    subject->program = program_load(&subject->spec, error);
    if (!subject->program)
        return false;
    struct footprint size = inspect_footprint(program_fds(subject->program));

    result_set_param(subject->item, "instructions", json_integer((json_int_t)size.instructions));
    result_set_param(subject->item, "jit_bytes", json_integer((json_int_t)size.bytes));
    return true;
}

static void record_hops(struct subject *subject, const struct layout *layout, size_t rulesets)
{
    subject->hops = layout_hops(layout, rulesets);
    if (!subject->hops)
        return;
    subject->hop_finding = layout->hop == HOP_TAIL_CALL ? "tail_call_ns" : "hop_ns";
    result_set_param(subject->item, "hops", json_integer(subject->hops));
    if (layout->hop != HOP_TAIL_CALL)
        return;
    int direct = inspect_direct_jumps(program_fds(subject->program));

    result_set_param(subject->item, "direct_jumps",
                     direct < 0 ? json_null() : json_boolean(direct == (int)subject->hops));
}

struct subject *subjects_add_layout(GPtrArray *subjects, json_t *result, const char *name,
                                    enum role role, const struct layout *layout,
                                    const struct plan *plan, GError **error)
{
    struct subject *subject = add(subjects, result, name, role);
    g_autoptr(GError) cause = NULL;
    g_autoptr(Object) object = layout_build(layout, plan, &cause);

    if (object) {
        subject->spec.elf = object_write(object);
        subject->spec.dispatcher = layout->dispatcher;
        g_clear_pointer(&object, object_free);
        if (!load(subject, &cause))
            layout_advise(layout, &cause);
    }
    if (cause) {
        result_skip_case(subject->item, cause->message);
        g_propagate_error(error, g_steal_pointer(&cause));
        return NULL;
    }
    subject->rules = plan->rules;
    if (plan->rules) {
        subject->first_rule = rules_start(plan->rules, plan->first);
        subject->end_rule = rules_start(plan->rules, plan->first + plan->rulesets);
    }
    record_hops(subject, layout, plan->rulesets);
    return subject;
}

struct subject *subjects_add_baseline(GPtrArray *subjects, json_t *result, const char *name,
                                      GError **error)
{
    return subjects_add_layout(subjects, result, name, ROLE_BASELINE, layout_find("merged", NULL),
                               &(struct plan){NULL, 1}, error);
}

bool subjects_add_yardstick(GPtrArray *subjects, json_t *result, GError **error)
{
    struct subject *subject = add(subjects, result, "yardstick", ROLE_REFERENCE);

    subject->spec.elf = yardstick_build();
    return load(subject, error);
}

/* The file's name, with as much of its path, and then a number, as keeps it apart. */
static char *name_object(const json_t *result, const char *argument)
{
    char *name = g_path_get_basename(argument);

    for (int copy = 1;
         result_find_case(result, name) || layout_find(name, NULL) || strcmp(name, "control") == 0;
         copy++) {
        g_free(name);
        name = copy == 1 ? g_strconcat(strchr(argument, '/') ? "" : "./", argument, NULL)
                         : g_strdup_printf("%s (%d)", argument, copy);
    }
    return name;
}

static bool add_object(GPtrArray *subjects, json_t *result, const struct workload *workload,
                       const char *argument, GError **error)
{
    g_autofree char *name = name_object(result, argument);
    g_autofree char *path = g_strdup(argument);
    struct subject *subject = add(subjects, result, name, ROLE_OBJECT);
    char *colon = g_file_test(path, G_FILE_TEST_EXISTS) ? NULL : strrchr(path, ':');
    g_autoptr(GError) cause = NULL;
    char *bytes;
    gsize size;

    if (colon) {
        *colon = '\0';
        subject->spec.entry = g_strdup(colon + 1);
    }
    if (!g_file_get_contents(path, &bytes, &size, &cause))
        return error_set(error, STATUS_USAGE, "%s", cause->message);
    subject->spec.elf = g_bytes_new_take(bytes, size);
    subject->spec.fill = workload->fill;
    if (!g_str_has_prefix(bytes, "\177ELF"))
        return error_set(error, STATUS_USAGE,
                         "%s is not an ELF object: build one with `clang -O2 -g -target bpf -c`",
                         path);
    if (!load(subject, error))
        return false;
    if (inspect_info(program_fd(subject->program)).type != BPF_PROG_TYPE_XDP)
        return error_set(error, STATUS_USAGE, "%s is not an XDP program", argument);
    g_autofree char *hash = g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, subject->spec.elf);

    result_set_param(subject->item, "object_hash", json_string(hash));
    subject->rewrites = program_resizes(subject->program);
    return true;
}

static bool add_layouts(GPtrArray *subjects, json_t *result, const struct rules *rules,
                        const char *const *names, GError **error)
{
    const struct plan plan = {rules, rules_rulesets(rules)};
    g_autoptr(GError) first_cause = NULL;
    bool any = false;

    for (; *names; names++) {
        const struct layout *layout = layout_find(*names, error);
        g_autoptr(GError) cause = NULL;

        if (!layout)
            return false;
        if (result_find_case(result, layout->name))
            continue;
        any |= !!subjects_add_layout(subjects, result, layout->name, ROLE_LAYOUT, layout, &plan,
                                     &cause);
        bool too_long = layout->hop == HOP_TAIL_CALL && plan.rulesets > layout->most_rulesets;
        enum status status = error_status(cause);

        if (too_long || status == STATUS_FAILED || status == STATUS_INTERRUPTED) {
            g_propagate_error(error, g_steal_pointer(&cause));
            return false;
        }
        if (!first_cause)
            first_cause = g_steal_pointer(&cause);
    }
    if (!any)
        g_propagate_error(error, g_steal_pointer(&first_cause));
    return any;
}

bool subjects_add_workload(GPtrArray *subjects, json_t *result, const struct workload *workload,
                           const char *const *defaults, GError **error)
{
    const char *const *names =
        workload->layouts ? (const char *const *)workload->layouts : defaults;

    if (workload->rules && !add_layouts(subjects, result, workload->rules, names, error))
        return false;
    for (char **object = workload->objects; object && *object; object++) {
        if (!add_object(subjects, result, workload, *object, error))
            return false;
    }
    return fill_check_used(workload->fill, error);
}

bool subjects_add_copy(GPtrArray *subjects, json_t *result, const struct subject *original,
                       GError **error)
{
    struct subject *copy = add(subjects, result, "control", ROLE_CONTROL);

    copy->spec.elf = g_bytes_ref(original->spec.elf);
    copy->spec.entry = g_strdup(original->spec.entry);
    copy->spec.fill = original->spec.fill;
    copy->spec.dispatcher = original->spec.dispatcher;
    copy->rules = original->rules;
    copy->end_rule = original->end_rule;
    copy->rewrites = original->rewrites;
    result_set_param(copy->item, "copy_of", json_string(subject_name(original)));
    return load(copy, error);
}

bool subjects_add_control(GPtrArray *subjects, json_t *result, GError **error)
{
    const struct subject *original = subjects_find(subjects, "merged");

    for (guint i = 0; !original && i < subjects->len; i++) {
        const struct subject *subject = subjects->pdata[i];

        if (subject->program && (subject->role == ROLE_LAYOUT || subject->role == ROLE_OBJECT))
            original = subject;
    }
    if (!original)
        return error_set(error, STATUS_USAGE, "there is nothing to measure");
    return subjects_add_copy(subjects, result, original, error);
}

GPtrArray *subjects_cases(const GPtrArray *subjects)
{
    GPtrArray *cases = g_ptr_array_new();

    for (guint i = 0; i < subjects->len; i++)
        g_ptr_array_add(cases, ((struct subject *)subjects->pdata[i])->item);
    return cases;
}

struct subject *subjects_find(const GPtrArray *subjects, const char *name)
{
    for (guint i = 0; i < subjects->len; i++) {
        struct subject *subject = subjects->pdata[i];

        if (strcmp(subject_name(subject), name) == 0 && result_case_ok(subject->item))
            return subject;
    }
    return NULL;
}

uint32_t subject_expected(const struct subject *subject, const GArray *matches)
{
    for (guint i = 0; i < matches->len; i++) {
        uint32_t rule = g_array_index(matches, uint32_t, i);

        if (rule >= subject->first_rule && rule < subject->end_rule)
            return rules_action(subject->rules, rule) == ACTION_DROP ? XDP_DROP : XDP_PASS;
    }
    return XDP_PASS;
}
