#include "support/oracle.h"

#include "kernel/testrun.h"
#include "suites/subject.h"

static char *describe(const struct subject *subject, const struct frame *frame, uint32_t verdict,
                      const GArray *matches)
{
    GString *text = g_string_new(NULL);

    g_string_printf(text, "%s gives %u where %u is right, on ", subject_name(subject), verdict,
                    subject_expected(subject, matches));
    for (uint32_t i = 0; i < frame->len; i++)
        g_string_append_printf(text, "%02x", frame->data[i]);
    for (size_t i = 0; i < MIN(rules_count(subject->rules), 12); i++) {
        g_autofree char *rule = rules_text(subject->rules, i);

        g_string_append_printf(text, "\n%s", rule);
    }
    return g_string_free(text, false);
}

void oracle_compare(const struct rules *rules, const GPtrArray *frames, const char *const *names,
                    struct agreement *agreement)
{
    g_autoptr(json_t) result = json_pack("{s:[]}", "cases");
    g_autoptr(GPtrArray) subjects = subjects_new();
    g_autoptr(GArray) matches = g_array_new(false, false, sizeof(uint32_t));
    g_autoptr(GError) error = NULL;

    for (; *names && !error; names++)
        subjects_add_layout(subjects, result, *names, ROLE_LAYOUT, layout_find(*names, NULL),
                            &(struct plan){rules, rules_rulesets(rules)}, &error);
    for (guint i = 0; i < frames->len && !error && !agreement->problem; i++) {
        struct frame frame = {g_bytes_get_data(frames->pdata[i], NULL),
                              g_bytes_get_size(frames->pdata[i])};

        rules_match(rules, &frame, matches);
        for (guint j = 0; j < subjects->len && !agreement->problem; j++) {
            const struct subject *subject = subjects->pdata[j];
            struct testrun run = {frame.data, frame.len, 1};

            if (!testrun_call(program_fd(subject->program), &run, &error))
                break;
            agreement->verdicts++;
            agreement->drops += run.verdict == XDP_DROP;
            if (run.verdict != subject_expected(subject, matches))
                agreement->problem = describe(subject, &frame, run.verdict, matches);
        }
    }
    if (error)
        agreement->problem = g_strdup(error->message);
}
