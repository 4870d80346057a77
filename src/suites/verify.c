#include "suites/verify.h"

#include "base/log.h"
#include "kernel/testrun.h"

enum {
    VERDICTS = XDP_REDIRECT + 2
}; /* the last is for all invalid ones */

struct verifier {
    GPtrArray *subjects;
    const struct rules *rules;
    GArray *matches;
    uint32_t *given;
    uint64_t (*counts)[VERDICTS];
    verify_visit *visit;
    void *data;
    bool strict;
};

const char *verdict_name(uint32_t verdict)
{
    static const char *const names[VERDICTS] = {"XDP_ABORTED", "XDP_DROP",     "XDP_PASS",
                                                "XDP_TX",      "XDP_REDIRECT", "invalid"};

    return names[MIN(verdict, VERDICTS - 1)];
}

static bool report_mismatch(const struct verdicts *verdicts, uint32_t given, GError **error)
{
    g_autofree char *which = verdicts->number
                                 ? g_strdup_printf("packet %" G_GUINT64_FORMAT, verdicts->number)
                                 : g_strdup("a generated rule's own packet");

    return error_set(
        error, STATUS_FAILED,
        "`%s` gives %s for %s, where libpcap gives %s, so nothing was timed. This is a "
        "fault in dropbench or in the kernel; `dropbench check` lists the packets",
        subject_name(verdicts->wrong), verdict_name(given), which,
        verdict_name(subject_expected(verdicts->wrong, verdicts->matches)));
}

static bool verify_frame(struct verifier *verifier, const struct frame *frame, uint64_t number,
                         GError **error)
{
    struct verdicts verdicts = {number, frame, verifier->matches, verifier->given};

    if (verifier->rules)
        rules_match(verifier->rules, frame, verifier->matches);
    for (guint i = 0; i < verifier->subjects->len; i++) {
        struct subject *subject = verifier->subjects->pdata[i];
        bool foreign = subject_is_foreign(subject);
        struct testrun run = {frame->data, frame->len, 1, .watch = foreign};

        if (!subject->program)
            continue;
        if (!testrun_call(program_fd(subject->program), &run, error))
            return false;
        verifier->given[i] = run.verdict;
        verifier->counts[i][MIN(run.verdict, VERDICTS - 1)] += number > 0;
        subject->rewrites |= run.changed;
        if (foreign || verdicts.wrong ||
            run.verdict == subject_expected(subject, verifier->matches))
            continue;
        verdicts.wrong = subject;
        if (verifier->strict)
            return report_mismatch(&verdicts, run.verdict, error);
    }
    if (verifier->visit && (number || !verifier->strict))
        verifier->visit(verifier->data, &verdicts);
    return true;
}

static void record_counts(const struct verifier *verifier)
{
    for (guint i = 0; i < verifier->subjects->len; i++) {
        struct subject *subject = verifier->subjects->pdata[i];

        if (subject->role != ROLE_OBJECT)
            continue;
        json_t *counts = json_object();

        for (uint32_t verdict = 0; verdict < VERDICTS; verdict++) {
            if (verifier->counts[i][verdict])
                json_object_set_new(counts, verdict_name(verdict),
                                    json_integer((json_int_t)verifier->counts[i][verdict]));
        }
        result_set_param(subject->item, "verdicts", counts);
        result_set_param(subject->item, "rewrites", json_boolean(subject->rewrites));
    }
}

static bool verify_all(struct verifier verifier, struct source *source, GError **error)
{
    enum {
        MOST_WITNESSES = 2000
    }; /* each takes the reference through every rule */
    g_autoptr(GArray) matches = g_array_new(false, false, sizeof(uint32_t));
    g_autofree uint32_t *given = g_new0(uint32_t, verifier.subjects->len);
    g_autofree void *counts = g_malloc0_n(verifier.subjects->len, sizeof(*verifier.counts));
    g_autoptr(GError) cause = NULL;
    size_t rules = verifier.rules ? rules_count(verifier.rules) : 0;
    size_t stride = verifier.strict ? rules / MOST_WITNESSES + 1 : 1;
    struct frame frame;

    verifier.matches = matches;
    verifier.given = given;
    verifier.counts = counts;
    for (size_t i = 0; i < rules && rules_witness(verifier.rules, i, &frame); i += stride) {
        if (!verify_frame(&verifier, &frame, 0, error))
            return false;
    }
    for (uint64_t number = 1; source && source_next(source, &frame, &cause); number++) {
        if (number % 16384 == 1)
            log_progress("checking verdicts: packet %" G_GUINT64_FORMAT, number);
        if (!verify_frame(&verifier, &frame, number, error))
            return false;
    }
    log_progress_clear();
    if (cause) {
        g_propagate_error(error, g_steal_pointer(&cause));
        return false;
    }
    record_counts(&verifier);
    return true;
}

bool verify_each(GPtrArray *subjects, const struct rules *rules, struct source *source,
                 verify_visit *visit, void *data, GError **error)
{
    return verify_all((struct verifier){subjects, rules, .visit = visit, data}, source, error);
}

bool verify_run(GPtrArray *subjects, const struct rules *rules, struct source *source,
                verify_visit *visit, void *data, GError **error)
{
    return verify_all((struct verifier){subjects, rules, .visit = visit, data, true}, source,
                      error);
}
