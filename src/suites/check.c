#include "suites/check.h"

#include "packet/dump.h"
#include "suites/verify.h"

enum {
    MOST_LISTED = 100
};

struct checker {
    const struct workload *workload;
    GPtrArray *subjects;
    struct rule_tally *tallies;
    struct dump *dumps[2]; /* by whether the packet is dropped */
    json_t *listed;
    json_int_t packets, witnesses, dropped, mismatches, benign_packets, benign_dropped;
};

/* The rules' verdict or, without rules, the first object's. */
static uint32_t reference_verdict(const struct checker *checker, const struct verdicts *verdicts)
{
    const struct rules *rules = checker->workload->rules;

    if (!rules)
        return verdicts->given[0];
    return subject_expected(&(struct subject){.rules = rules, .end_rule = rules_count(rules)},
                            verdicts->matches);
}

static void note_mismatch(struct checker *checker, const struct verdicts *verdicts,
                          uint32_t reference)
{
    bool agreed = true;

    for (guint i = 0; i < checker->subjects->len; i++)
        agreed &= !((struct subject *)checker->subjects->pdata[i])->program ||
                  verdicts->given[i] == reference;
    if (agreed || checker->mismatches++ >= MOST_LISTED)
        return;
    json_t *given = json_object();

    if (checker->workload->rules)
        json_object_set_new(given, "libpcap", json_string(verdict_name(reference)));
    for (guint i = 0; i < checker->subjects->len; i++) {
        const struct subject *subject = checker->subjects->pdata[i];

        if (subject->program && (!subject->rules || verdicts->given[i] != reference))
            json_object_set_new(given, subject_name(subject),
                                json_string(verdict_name(verdicts->given[i])));
    }
    json_array_append_new(checker->listed,
                          json_pack("{s:I, s:i, s:o}", "packet", (json_int_t)verdicts->number,
                                    "length", (int)verdicts->frame->len, "verdicts", given));
}

static void visit_packet(void *data, const struct verdicts *verdicts)
{
    struct checker *checker = data;
    uint32_t reference = reference_verdict(checker, verdicts);
    const uint32_t *matches = (uint32_t *)verdicts->matches->data;
    bool dropped = reference == XDP_DROP || reference == XDP_ABORTED;

    note_mismatch(checker, verdicts, reference);
    checker->witnesses += !verdicts->number;
    /* A capture's counts are its own. */
    if (!verdicts->number && checker->workload->captures)
        return;
    checker->packets++;
    checker->dropped += dropped;
    if (checker->dumps[dropped])
        dump_write(checker->dumps[dropped], verdicts->frame);
    for (guint i = 0; i < verdicts->matches->len; i++) {
        struct rule_tally *tally = &checker->tallies[matches[i]];

        if (i > 0 && tally->hits == tally->decided)
            tally->shadow = matches[0];
        tally->hits++;
        tally->decided += i == 0;
    }
}

/* Each drop rule that matches before any pass rule is at fault: without the first, the next drops.
 */
static void visit_benign(void *data, const struct verdicts *verdicts)
{
    struct checker *checker = data;
    uint32_t reference = reference_verdict(checker, verdicts);

    if (!verdicts->number)
        return;
    checker->mismatches += verdicts->wrong != NULL;
    checker->benign_packets++;
    checker->benign_dropped += reference == XDP_DROP || reference == XDP_ABORTED;
    for (guint i = 0; i < verdicts->matches->len; i++) {
        uint32_t rule = g_array_index(verdicts->matches, uint32_t, i);

        if (rules_action(checker->workload->rules, rule) == ACTION_PASS)
            break;
        checker->tallies[rule].benign++;
    }
}

static bool add_subjects(GPtrArray *subjects, json_t *result, const struct workload *workload,
                         GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(1, NULL, true);

    /* Not the dispatcher unasked: it takes few rulesets, and many hosts refuse it. */
    for (const struct layout *const *layout = layouts; *layout; layout++) {
        if (!(*layout)->dispatcher)
            g_ptr_array_add(names, (char *)(*layout)->name);
    }
    return subjects_add_workload(subjects, result, workload, (const char *const *)names->pdata,
                                 error);
}

static bool run_benign(struct checker *checker, char **paths, GError **error)
{
    g_autoptr(Source) source = source_open((const char *const *)paths, error);

    return source && verify_each(checker->subjects, checker->workload->rules, source, visit_benign,
                                 checker, error);
}

bool check_run(const struct workload *workload, const struct check_options *options,
               struct check *check, GError **error)
{
    g_autoptr(json_t) result = workload_new_result(workload, "check", NULL);
    g_autoptr(json_t) listed = json_array();
    g_autoptr(GPtrArray) subjects = subjects_new();
    g_autoptr(Source) source = workload_open(workload, error);
    g_autoptr(Dump) passed = NULL;
    g_autoptr(Dump) dropped = NULL;

    if (!source || (options->passed && !(passed = dump_open(options->passed, error))) ||
        (options->dropped && !(dropped = dump_open(options->dropped, error))) ||
        !add_subjects(subjects, result, workload, error))
        return false;
    check->rules =
        g_new0(struct rule_tally, workload->rules ? rules_count(workload->rules) + 1 : 1);

    struct checker checker = {workload, subjects, check->rules, {passed, dropped}, listed};

    /* The good traffic goes first, so that the objects' verdict counts are those of the capture. */
    if ((options->benign && !run_benign(&checker, options->benign, error)) ||
        !verify_each(subjects, workload->rules, source, visit_packet, &checker, error) ||
        (passed && !dump_finish(passed, error)) || (dropped && !dump_finish(dropped, error)))
        return false;
    check->summary = source_account(source);
    json_object_update_new(check->summary,
                           json_pack("{s:I, s:I, s:I, s:I, s:b, s:O, s:O}", "packets",
                                     checker.packets, "dropped", checker.dropped, "mismatches",
                                     checker.mismatches, "rule_packets", checker.witnesses,
                                     "synthetic", !workload->captures, "cases",
                                     json_object_get(result, "cases"), "disagreements", listed));
    if (options->benign)
        json_object_set_new(check->summary, "benign",
                            json_pack("{s:I, s:I}", "packets", checker.benign_packets, "dropped",
                                      checker.benign_dropped));
    return true;
}

void check_clear(struct check *check)
{
    json_decref(check->summary);
    g_free(check->rules);
}
