#include "report/changes.h"

#include <math.h>
#include <string.h>

#include "report/describe.h"
#include "report/text.h"

static const char *const verdicts[] = {"unchanged", "changed", "better", "regression"};

static const struct pair *pair_at(const Comparison *comparison, guint index)
{
    return &g_array_index(comparison->pairs, struct pair, index);
}

static const struct change *change_at(const struct pair *pair, guint index)
{
    return &g_array_index(pair->changes, struct change, index);
}

static void add_percent(Grid *grid, const struct change *change, double fraction, double amount)
{
    g_autofree char *number = quantity_number(&change->quantity, amount);

    if (isfinite(fraction))
        grid_cell(grid, "%+.1f%%", 100 * fraction);
    else
        grid_cell(grid, "%s%s %s", amount > 0 ? "+" : "", number, change->quantity.unit);
}

static void add_figures(Grid *grid, const struct change *change, bool measured)
{
    g_autofree char *old = quantity_interval(&change->quantity, change->old);
    g_autofree char *new = quantity_interval(&change->quantity, change->new);

    grid_cell(grid, "%s", old);
    grid_cell(grid, "%s", new);
    if (measured)
        add_percent(grid, change, change->measured, change->new.value - change->old.value);
    if (change->verdict == VERDICT_UNCHANGED && isfinite(change->p))
        grid_cell(grid, "~");
    else
        add_percent(grid, change, change->net, change->amount);
    if (isfinite(change->p))
        grid_cell(grid, change->p < 0.001 ? "<0.001" : "%.3f", change->p);
    else
        grid_cell(grid, "n = 1");
}

static void add_columns(Grid *grid, struct labels labels, bool measured)
{
    const char *headings[] = {labels.old, labels.new, measured ? "measured" : NULL, "change", "p"};

    for (size_t i = 0; i < G_N_ELEMENTS(headings); i++) {
        if (headings[i])
            grid_column(grid, GRID_RIGHT, headings[i]);
    }
}

/* Over the cases under test whose figures are above zero in both runs. */
static void add_geomean(Grid *grid, const struct pair *pair, guint first, guint end)
{
    double old = 0, new = 0, net = 0, count = 0;

    for (guint i = first; i < end; i++) {
        const struct change *change = change_at(pair, i);

        if (change->reference || !(change->net > -1) || change->new.low <= 0)
            continue;
        old += log(change->old.value);
        new += log(change->new.value);
        net += log1p(change->net);
        count++;
    }
    if (count < 2)
        return;
    const struct quantity *quantity = &change_at(pair, first)->quantity;
    g_autofree char *before = quantity_number(quantity, exp(old / count));
    g_autofree char *after = quantity_number(quantity, exp(new / count));

    grid_row(grid, "geomean");
    grid_cell(grid, "%s", before);
    grid_cell(grid, "%s", after);
    if (pair->reference)
        grid_cell(grid, "%+.1f%%", 100 * expm1((new - old) / count));
    grid_cell(grid, "%+.1f%%", 100 * expm1(net / count));
}

/* The table of the quantity that starts at `*next`, which moves on to the one after. */
static Grid *next_grid(const struct pair *pair, struct labels labels, guint *next)
{
    static const char *const marks[] = {"", "", "better", "REGRESSION"};
    guint first = *next;
    const struct quantity *quantity = &change_at(pair, first)->quantity;
    g_autofree char *caption = quantity_caption(quantity);
    Grid *grid = grid_new(caption);

    grid_column(grid, GRID_LEFT, "case");
    add_columns(grid, labels, pair->reference);
    grid_column(grid, GRID_LEFT, "");
    for (; *next < pair->changes->len; ++*next) {
        const struct change *change = change_at(pair, *next);

        if (strcmp(change->quantity.name, quantity->name) != 0)
            break;
        grid_row(grid, change->name);
        add_figures(grid, change, pair->reference);
        grid_cell(grid, "%s", change->reference ? "reference" : marks[change->verdict]);
    }
    add_geomean(grid, pair, first, *next);
    return grid;
}

/* The lines above a pair's tables; the first is its title. */
static GPtrArray *introduce(const struct pair *pair, struct labels labels)
{
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);

    g_ptr_array_add(lines, g_strdup_printf("%s: %s", json_get_text(pair->new, "benchmark"),
                                           json_get_text(pair->new, "title")));
    for (int side = 0; side < 2; side++) {
        const json_t *result = side ? pair->new : pair->old;
        g_autofree char *machine = describe_machine(result);
        g_autofree char *time = describe_time(result);

        g_ptr_array_add(lines,
                        g_strdup_printf("%s: %s, %.0f rounds, %s", side ? labels.new : labels.old,
                                        time, fmax(json_get_number(result, "rounds"), 0), machine));
    }
    for (guint i = 0; i < pair->notes->len; i++)
        g_ptr_array_add(lines, g_strdup(pair->notes->pdata[i]));
    if (fmin(json_get_number(pair->old, "rounds"), json_get_number(pair->new, "rounds")) < 10)
        g_ptr_array_add(
            lines,
            g_strdup("With fewer than 10 rounds a real change may go unseen. Raise --time."));
    if (describe_emulated(pair->old) || describe_emulated(pair->new))
        g_ptr_array_add(lines, g_strdup(EMULATED_NOTICE));
    if (pair->reference)
        g_ptr_array_add(lines, g_strdup_printf("By %s, the machine was %.1f%% %s%s.",
                                               pair->reference, 100 * fabs(pair->drift),
                                               pair->drift < 0 ? "faster" : "slower",
                                               pair->drift_resolved ? "; \"change\" leaves that out"
                                                                    : ", which is not resolved"));
    return lines;
}

char *changes_outcome(const Comparison *comparison)
{
    if (!comparison->pairs->len)
        return g_strdup("There is no earlier run to compare with yet.");
    if (!comparison->judged)
        return g_strdup("Nothing could be judged: that takes the same case in both runs, 2 rounds "
                        "or more, and a real CPU.");
    return g_strdup_printf("Of %u figures, %u got worse and %u better by more than %g%%.",
                           comparison->judged, comparison->regressions, comparison->improvements,
                           100 * comparison->threshold);
}

#define LEGEND                                                                                     \
    "Means ± their 95% intervals. p is corrected for the number of figures; ~ is not significant."

void changes_print(const Comparison *comparison, struct labels labels, FILE *out)
{
    g_autofree char *outcome = changes_outcome(comparison);

    for (guint i = 0; i < comparison->pairs->len; i++) {
        const struct pair *pair = pair_at(comparison, i);
        g_autoptr(GPtrArray) lines = introduce(pair, labels);

        for (guint k = 0; k < lines->len; k++)
            text_print(out, "%s", (char *)lines->pdata[k]);
        for (guint next = 0; next < pair->changes->len;) {
            g_autoptr(Grid) grid = next_grid(pair, labels, &next);

            fputc('\n', out);
            grid_print(grid, out);
        }
        fputc('\n', out);
    }
    fprintf(out, "%s\n%s\n", LEGEND, outcome);
}

char *changes_markdown(const Comparison *comparison, struct labels labels)
{
    g_autofree char *outcome = changes_outcome(comparison);
    GString *out = g_string_new(NULL);

    g_string_printf(out, "**%s**\n\n%s\n", outcome, LEGEND);
    for (guint i = 0; i < comparison->pairs->len; i++) {
        const struct pair *pair = pair_at(comparison, i);
        g_autoptr(GPtrArray) lines = introduce(pair, labels);

        for (guint k = 0; k < lines->len; k++) {
            g_string_append(out, k ? "- " : "\n### ");
            text_markdown(out, lines->pdata[k]);
            g_string_append(out, k ? "\n" : "\n\n");
        }
        for (guint next = 0; next < pair->changes->len;) {
            g_autoptr(Grid) grid = next_grid(pair, labels, &next);

            g_string_append_c(out, '\n');
            grid_markdown(grid, out);
        }
    }
    return g_string_free(out, false);
}

Grid *changes_list(const Comparison *comparison, enum verdict verdict, guint limit)
{
    Grid *grid = grid_new(NULL);

    grid_column(grid, GRID_LEFT, "case");
    grid_column(grid, GRID_LEFT, "figure");
    add_columns(grid, (struct labels){"before", "now"}, true);
    grid_column(grid, GRID_LEFT, "run");
    for (guint i = 0; i < comparison->pairs->len; i++) {
        const struct pair *pair = pair_at(comparison, i);
        const char *was = describe_context(pair->old, "kernel");
        const char *kernel = describe_context(pair->new, "kernel");

        for (guint k = 0; k < pair->changes->len && limit; k++) {
            const struct change *change = change_at(pair, k);

            if (change->verdict != verdict)
                continue;
            grid_row(grid, change->name);
            grid_cell(grid, "%s (%s)", change->quantity.label, change->quantity.unit);
            add_figures(grid, change, true);
            grid_cell(grid, "%s %s; %s, Linux %s%s%s", json_get_text(pair->new, "benchmark"),
                      json_get_text(pair->new, "title"), describe_context(pair->new, "host"),
                      strcmp(was, kernel) != 0 ? was : "",
                      strcmp(was, kernel) != 0 ? ", then " : "", kernel);
            limit--;
        }
    }
    return grid;
}

static json_t *number(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

/* Flat, so that it is a line of CSV too. */
static json_t *change_json(const struct change *change)
{
    return json_pack("{ss ss so so so so so so so so so sb ss}", "case", change->name, "figure",
                     change->quantity.name, "old", number(change->old.value), "old_low",
                     number(change->old.low), "old_high", number(change->old.high), "new",
                     number(change->new.value), "new_low", number(change->new.low), "new_high",
                     number(change->new.high), "measured_percent", number(100 * change->measured),
                     "change_percent", number(100 * change->net), "p", number(change->p), "judged",
                     change->judged, "verdict",
                     isfinite(change->p) ? verdicts[change->verdict] : "untested");
}

static json_t *pair_json(const struct pair *pair)
{
    json_t *notes = json_array(), *changes = json_array();

    for (guint i = 0; i < pair->notes->len; i++)
        json_array_append_new(notes, json_text(pair->notes->pdata[i]));
    for (guint i = 0; i < pair->changes->len; i++)
        json_array_append_new(changes, change_json(change_at(pair, i)));
    return json_pack("{ss ss ss ss ss? so sb so so}", "benchmark",
                     json_get_text(pair->new, "benchmark"), "title",
                     json_get_text(pair->new, "title"), "host", describe_context(pair->new, "host"),
                     "kernel", describe_context(pair->new, "kernel"), "reference", pair->reference,
                     "drift_percent", number(100 * pair->drift), "drift_resolved",
                     pair->drift_resolved, "differences", notes, "changes", changes);
}

json_t *changes_json(const Comparison *comparison, struct labels labels)
{
    json_t *pairs = json_array();

    for (guint i = 0; i < comparison->pairs->len; i++)
        json_array_append_new(pairs, pair_json(pair_at(comparison, i)));
    return json_pack("{so so sf si si si so}", "old", json_text(labels.old), "new",
                     json_text(labels.new), "threshold_percent", 100 * comparison->threshold,
                     "judged", comparison->judged, "regressions", comparison->regressions,
                     "improvements", comparison->improvements, "pairs", pairs);
}

static void add_record(Grid *grid, const json_t *pair, json_t *change)
{
    static const char *const leading[] = {"benchmark", "title", "host", "kernel"};
    const char *key;
    json_t *value;

    if (grid_empty(grid)) {
        for (size_t i = 0; i < G_N_ELEMENTS(leading); i++)
            grid_column(grid, GRID_LEFT, leading[i]);
        json_object_foreach(change, key, value)
            grid_column(grid, GRID_LEFT, key);
    }
    grid_row(grid, json_get_text(pair, leading[0]));
    for (size_t i = 1; i < G_N_ELEMENTS(leading); i++)
        grid_cell(grid, "%s", json_get_text(pair, leading[i]));
    json_object_foreach(change, key, value) {
        if (json_is_number(value))
            grid_cell(grid, "%.7g", json_number_value(value));
        else if (json_is_boolean(value))
            grid_cell(grid, json_is_true(value) ? "true" : "false");
        else
            grid_cell(grid, "%s", json_get_text(change, key));
    }
}

char *changes_csv(const Comparison *comparison)
{
    g_autoptr(Grid) grid = grid_new(NULL);
    GString *out = g_string_new(NULL);
    json_t *change;
    size_t k;

    for (guint i = 0; i < comparison->pairs->len; i++) {
        g_autoptr(json_t) pair = pair_json(pair_at(comparison, i));

        json_array_foreach(json_object_get(pair, "changes"), k, change)
            add_record(grid, pair, change);
    }
    grid_csv(grid, out);
    return g_string_free(out, false);
}
