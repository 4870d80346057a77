#include "suites/chain.h"

#include <linux/if_ether.h>
#include <math.h>
#include <string.h>

#include "result/context.h"
#include "suites/effects.h"
#include "suites/timer.h"

enum {
    TAIL_LOADS = 12
};

struct chain {
    json_t *result;
    GPtrArray *subjects;
    GPtrArray *longest; /* each layout's longest chain */
    unsigned loads;     /* of a tail-called chain, for each sample */
};

static const char *layout_of(const struct subject *subject)
{
    return json_get_text(json_object_get(subject->item, "params"), "layout");
}

static struct subject *add_chain(struct chain *chain, const char *name, enum role role,
                                 const struct layout *layout, size_t length, GError **error)
{
    /* Only the last program passes the packet, and a failed call aborts: so each timed call's
     * verdict proves the depth. A chain of no hops is the empty program in every layout. */
    struct plan plan = {NULL, layout->hop == HOP_TAIL_CALL || !length ? length + 1 : length};

    return subjects_add_layout(chain->subjects, chain->result, name, role,
                               length ? layout : layout_find("merged", NULL), &plan, error);
}

static bool add_layout(struct chain *chain, const char *layout_name, uint64_t lengths,
                       GError **error)
{
    const struct layout *layout = layout_find(layout_name, error);
    struct subject *longest = NULL;
    guint first = chain->subjects->len;

    if (!layout)
        return false;
    if (layout->hop == HOP_NONE)
        return error_set(error, STATUS_USAGE, "`%s` makes no chain", layout->name);
    for (size_t length = 0; length <= CHAIN_LONGEST; length++) {
        g_autofree char *name = g_strdup_printf("%s/%zu", layout->name, length);
        g_autoptr(GError) cause = NULL;

        if (!(lengths >> length & 1) || result_find_case(chain->result, name))
            continue;
        struct subject *subject = add_chain(chain, name, ROLE_LAYOUT, layout, length, &cause);
        json_t *item = result_find_case(chain->result, name);

        if (error_status(cause) == STATUS_FAILED || error_status(cause) == STATUS_INTERRUPTED) {
            g_propagate_error(error, g_steal_pointer(&cause));
            return false;
        }
        result_set_param(item, "layout", json_string(layout->name));
        result_set_param(item, "length", json_integer((json_int_t)length));
        if (subject) /* all of them together would hold over a thousand descriptors */
            g_clear_pointer(&subject->program, program_free);
        longest = subject && length ? subject : longest;
    }
    if (longest)
        g_ptr_array_add(chain->longest, longest);
    /* One load then serves every length, which gives each far more placements, and shared ones. */
    for (guint i = first; layout->hop == HOP_TAIL_CALL && i < chain->subjects->len; i++) {
        struct subject *subject = chain->subjects->pdata[i];

        subject->cut_from = subject->hops ? longest : NULL;
        subject->loads_per_sample = subject->hops ? chain->loads : 1;
    }
    return true;
}

static bool analyse(void *data)
{
    const struct chain *chain = data;
    const struct subject *empty = chain->subjects->pdata[0], *before = empty;
    bool tight = true;

    for (guint i = 1; i < chain->subjects->len; i++) {
        const struct subject *subject = chain->subjects->pdata[i];

        if (!subject->hops || !result_case_ok(subject->item))
            continue;
        if (strcmp(layout_of(before), layout_of(subject)) != 0)
            before = empty;
        g_autoptr(GArray) step = result_paired(subject->item, before->item, "gross_ns",
                                               1.0 / (subject->hops - before->hops));
        struct estimate next =
            result_set_finding(chain->result, "next_hop_ns", subject_name(subject), step);

        tight &= next.high - next.value <= fmax(0.1 * next.value, 0.5);
        before = subject;
    }
    for (guint i = 0; i < chain->longest->len; i++) {
        const struct subject *subject = chain->longest->pdata[i];
        g_autoptr(GArray) each =
            result_paired(subject->item, empty->item, "gross_ns", 1.0 / subject->hops);

        result_set_finding(chain->result, subject->hop_finding, subject_name(subject), each);
    }
    effects_find_control(chain->result, chain->subjects);
    return tight;
}

static void conclude(const struct chain *chain)
{
    effects_warn_control(chain->result);
    for (guint i = chain->longest->len; i-- > 0;) {
        const struct subject *subject = chain->longest->pdata[i];
        struct estimate each = result_estimate(
            result_find_finding(chain->result, subject->hop_finding, subject_name(subject)));
        g_autofree char *figure = effects_figure(each);

        result_say(chain->result, "In a chain of %u, one hop in %s %s %s.", subject->hops,
                   layout_of(subject), stats_resolved(each) ? "costs" : "is not resolved:", figure);
    }
}

json_t *chain_run(uint64_t lengths, const char *const *names, const struct measure_budget *budget,
                  GError **error)
{
    g_autoptr(json_t) result = result_new("chain", "empty chains");
    g_autoptr(GPtrArray) subjects = subjects_new();
    g_autoptr(GPtrArray) longest = g_ptr_array_new();
    g_autoptr(GPtrArray) packets = g_ptr_array_new_with_free_func(g_free);
    struct chain chain = {result, subjects, longest,
                          budget->rounds || context_emulated() ? 1 : TAIL_LOADS};

    if (!subjects_add_baseline(subjects, result, "empty", error))
        return NULL;
    for (; *names; names++) {
        if (!add_layout(&chain, *names, lengths, error))
            return NULL;
    }
    if (!subjects_add_copy(subjects, result, longest->len ? longest->pdata[0] : subjects->pdata[0],
                           error) ||
        !subjects_add_yardstick(subjects, result, error))
        return NULL;
    struct timed_packet *packet = g_malloc0(sizeof(*packet) + ETH_ZLEN);

    packet->whole = true;
    packet->len = ETH_ZLEN;
    g_ptr_array_add(packets, packet);
    if (!timer_run(&(struct timing){*budget, result, subjects, packets, .analyse = analyse, &chain},
                   error))
        return NULL;
    conclude(&chain);
    return g_steal_pointer(&result);
}
