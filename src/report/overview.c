/* The page's text: its top, and the tables at its end. */
#include <math.h>

#include "report/changes.h"
#include "report/describe.h"
#include "report/sections.h"
#include "report/table.h"
#include "report/text.h"

enum {
    MOST_CHANGES = 20,
    MOST_RUNS = 100,
    MOST_FAILURES = 10
};

/* A history that stopped this long before the newest run is no longer news. */
#define CURRENT_SECONDS (7 * 86400)

static const struct headline {
    const char *label, *benchmark;
    int rules;                    /* the preferred run; any other of the benchmark stands in */
    const char *finding, *layout; /* without a finding, the layout's time per packet */
} headlines[] = {
    {"One tail call", "bench1", 1, "tail_call_ns", "tail"},
    {"One indirect tail call", "bench1", 1, "tail_call_ns", "tail-indirect"},
    {"One tail call, live", "bench2", 1, "tail_call_ns", "tail"},
    {"A packet, merged", "bench1", 300, NULL, "merged"},
    {"A packet, indexed", "bench1", 300, NULL, "indexed"},
};

static struct estimate figure_of(const json_t *result, const struct headline *headline)
{
    if (headline->finding)
        return result_estimate(result_find_finding(result, headline->finding, headline->layout));
    return result_estimate(
        describe_metric(result_find_case(result, headline->layout), "ns_per_packet"));
}

/* The run that gives the figure, or NULL. */
static const json_t *source_of(const struct machine *machine, const struct headline *headline)
{
    const json_t *result = machine_result(machine, headline->benchmark, headline->rules);

    for (guint i = 0; !isfinite(figure_of(result, headline).value); i++) {
        if (i == machine->histories->len)
            return NULL;
        result = history_latest(machine->histories->pdata[i])->result;
        result = describe_is(result, headline->benchmark) ? result : NULL;
    }
    return result;
}

static void add_card(const json_t *result, const struct headline *headline, GString *out)
{
    struct quantity ns = quantity_find("ns_per_packet");
    struct estimate estimate = figure_of(result, headline);
    g_autofree char *value = quantity_interval(&ns, estimate);
    g_autofree char *bound = quantity_bound(&ns, estimate);
    g_autofree char *title = text_shorten(json_get_text(result, "title"), 60);
    g_autofree char *time = describe_time(result);
    g_autofree char *whole =
        g_strconcat(value, isfinite(estimate.high) ? " ns" : " ns, one round", NULL);
    g_auto(GStrv) parts = g_strsplit(whole, " ", 2);

    text_html(out, "<div class=\"card\"><h3>%s</h3>", headline->label);
    if (headline->finding && !stats_resolved(estimate))
        text_html(out, "<p class=\"unresolved\">%s</p>", bound);
    else
        text_html(out, "<p class=\"value\"><b>%s</b> <span>%s</span></p>", parts[0], parts[1]);
    text_html(out, "<p>%s %s<br>%s</p></div>\n", headline->benchmark, title, time);
}

/* Without a figure for the cards, the newest run speaks for itself. */
static void add_sentence(const struct history *history, GString *out)
{
    const json_t *result = history_latest(history)->result;
    const json_t *summary = json_object_get(result, "summary");
    const char *last = json_string_value(json_array_get(summary, json_array_size(summary) - 1));

    text_html(out, "<p class=\"machine\"><b>%s</b><br>%s</p>", history->machine, last ? last : "");
    if (describe_emulated(result))
        text_html(out, "<p class=\"unfit\">%s</p>", EMULATED_NOTICE);
}

/* Of the first machine that has any. */
static void add_cards(const Page *page, GString *out)
{
    g_autoptr(GString) cards = g_string_new(NULL);
    const struct machine *machine = NULL;

    for (guint i = 0; i < page->machines->len && !cards->len; i++) {
        machine = page->machines->pdata[i];
        for (size_t k = 0; k < G_N_ELEMENTS(headlines); k++) {
            const json_t *result = source_of(machine, &headlines[k]);

            if (result)
                add_card(result, &headlines[k], cards);
        }
    }
    if (!machine || !cards->len) {
        add_sentence(page->archive->histories->pdata[0], out);
        return;
    }
    g_autofree char *hardware =
        describe_hardware(history_latest(machine->histories->pdata[0])->result);

    text_html(out, "<p class=\"machine\"><b>%s</b><br>%s</p>", machine->name, hardware);
    if (machine->emulated)
        text_html(out, "<p class=\"unfit\">%s</p>", EMULATED_NOTICE);
    g_string_append_printf(out, "<div class=\"cards\">%s</div>\n", cards->str);
}

static void add_machines(const Page *page, GString *out)
{
    g_autoptr(Grid) grid = grid_new(NULL);
    struct quantity ns = quantity_find("ns_per_packet");

    grid_column(grid, GRID_LEFT, "machine");
    for (guint i = 0; i < page->machines->len; i++) {
        const struct machine *machine = page->machines->pdata[i];

        for (size_t k = 0; k < G_N_ELEMENTS(headlines) && headlines[k].finding; k++) {
            const json_t *result = source_of(machine, &headlines[k]);
            struct estimate estimate = figure_of(result, &headlines[k]);
            g_autofree char *value = quantity_interval(&ns, estimate);
            g_autofree char *heading = g_strconcat(headlines[k].label, "\nns ↓", NULL);

            if (result)
                grid_put(grid, machine->name, heading,
                         machine->emulated
                             ? g_strdup("unfit")
                             : g_strconcat(stats_resolved(estimate) ? "" : "~ ", value, NULL));
        }
    }
    if (page->machines->len > 1 && !grid_empty(grid)) {
        text_html(out, "<details%s><summary>All %u machines</summary>",
                  page->machines->len <= 6 ? " open" : "", page->machines->len);
        grid_html(grid, out);
        g_string_append(out, "</details>\n");
    }
    if (page->drawn < page->machines->len)
        text_html(
            out,
            "<p class=\"note\">The plots show the first %u machines, by their newest runs.</p>",
            page->drawn);
}

static bool current(const Archive *archive, const struct run *run)
{
    return run->time > history_latest(archive->histories->pdata[0])->time - CURRENT_SECONDS;
}

static void add_changes(const Comparison *comparison, enum verdict verdict, guint count,
                        GString *out)
{
    g_autoptr(Grid) grid = changes_list(comparison, verdict, MOST_CHANGES);

    grid_html(grid, out);
    if (count > MOST_CHANGES)
        text_html(out, "<p class=\"note\">And %u more; dropbench compare lists all.</p>",
                  count - MOST_CHANGES);
}

static void add_verdict(const Archive *archive, GString *out)
{
    g_autoptr(Comparison) comparison = compare_new(COMPARE_THRESHOLD, false);

    for (guint i = 0; i < archive->histories->len; i++) {
        const struct run *run = history_latest(archive->histories->pdata[i]);
        const struct run *before =
            current(archive, run) ? archive_baseline(archive, run, run->time) : NULL;

        if (before)
            compare_add(comparison, before->result, run->result);
    }
    compare_judge(comparison);
    g_autofree char *outcome = changes_outcome(comparison);

    if (comparison->regressions) {
        text_html(
            out,
            "<div class=\"verdict bad\"><p><b>✗ %u regression%s since the run before.</b> %s</p>",
            comparison->regressions, comparison->regressions == 1 ? "" : "s", outcome);
        add_changes(comparison, VERDICT_REGRESSION, comparison->regressions, out);
    } else if (comparison->judged) {
        text_html(
            out,
            "<div class=\"verdict good\"><p><b>✓ No regression since the run before.</b> %s</p>",
            outcome);
    } else {
        text_html(out, "<div class=\"verdict\"><p>%s</p>", outcome);
    }
    if (comparison->improvements) {
        g_string_append(out, "<details><summary>What got better</summary>");
        add_changes(comparison, VERDICT_BETTER, comparison->improvements, out);
        g_string_append(out, "</details>");
    }
    g_string_append(out, "</div>\n");
}

static void add_failures(const Archive *archive, GString *out)
{
    g_autoptr(GString) lines = g_string_new(NULL);
    guint count = 0;
    const char *why;
    json_t *names;

    for (guint i = 0; i < archive->histories->len; i++) {
        const struct history *history = archive->histories->pdata[i];
        const struct run *run = history_latest(history);
        g_autoptr(json_t) missing = describe_missing(run->result);

        json_object_foreach(missing, why, names) {
            if (current(archive, run) && g_str_has_prefix(why, "failed") && count++ < MOST_FAILURES)
                text_html(lines, "<li>%s %s on %s: <b>%s</b> %s</li>",
                          json_get_text(run->result, "benchmark"),
                          json_get_text(run->result, "title"), history->machine,
                          json_string_value(names), why);
        }
    }
    if (count)
        g_string_append_printf(
            out, "<div class=\"verdict bad\"><p><b>✗ Cases failed.</b></p><ul>%s</ul></div>\n",
            lines->str);
}

void overview_top(const Page *page, GString *out)
{
    const Archive *archive = page->archive;

    if (archive->run_count) {
        g_autofree char *time = describe_time(history_latest(archive->histories->pdata[0])->result);

        text_html(out, "<p class=\"dateline\">%u result%s; the newest is from %s.</p>\n",
                  archive->run_count, archive->run_count == 1 ? "" : "s", time);
        add_cards(page, out);
        add_verdict(archive, out);
        add_failures(archive, out);
        add_machines(page, out);
    } else {
        g_string_append(out, "<div class=\"verdict\"><p>No results yet. Run <code>sudo make "
                             "bench1</code>.</p></div>");
    }
    if (archive->passed_over->len)
        text_html(out, "<p class=\"note\"><a href=\"#passed-over\">Files passed over: %u</a></p>",
                  archive->passed_over->len);
}

static void add_sentences(const json_t *sentences, const char *class, GString *out)
{
    json_t *sentence;
    size_t i;

    json_array_foreach(sentences, i, sentence) {
        if (json_is_string(sentence))
            text_html(out, "<p class=\"%s\">%s</p>", class, json_string_value(sentence));
    }
}

static void add_run(const struct history *history, GString *out)
{
    const struct run *run = history_latest(history);
    const json_t *warnings = json_object_get(run->result, "warnings");
    g_autoptr(GPtrArray) grids = table_grids(run->result);
    g_autofree char *time = describe_time(run->result);
    g_autofree char *hardware = describe_hardware(run->result);
    g_autofree char *settings = describe_run(run->result);
    g_autofree char *base = g_path_get_basename(run->path);
    g_autofree char *file = text_clean(base);

    text_html(out,
              "<details class=\"run\"><summary><b>%s</b> %s <span>%s · %s%s</span></summary>"
              "<p class=\"note\">%s<br>%s<br>%s</p>",
              json_get_text(run->result, "benchmark"), json_get_text(run->result, "title"),
              history->machine, time, json_array_size(warnings) ? " · has warnings" : "", hardware,
              settings, file);
    if (describe_emulated(run->result))
        text_html(out, "<p class=\"unfit\">%s</p>", EMULATED_NOTICE);
    add_sentences(json_object_get(run->result, "summary"), "sentence", out);
    add_sentences(warnings, "unfit", out);
    for (guint i = 0; i < grids->len; i++)
        grid_html(grids->pdata[i], out);
    g_string_append(out, "</details>\n");
}

void overview_runs(const Page *page, GString *out)
{
    const GPtrArray *histories = page->archive->histories,
                    *passed_over = page->archive->passed_over;

    for (guint i = 0; i < MIN(histories->len, MOST_RUNS); i++)
        add_run(histories->pdata[i], out);
    if (histories->len > MOST_RUNS)
        text_html(out, "<p class=\"note\">%u older ones are left out.</p>",
                  histories->len - MOST_RUNS);
    if (passed_over->len)
        g_string_append(out, "<h3 id=\"passed-over\">Files passed over</h3>");
    for (guint i = 0; i < passed_over->len; i++)
        text_html(out, "<p class=\"note\">%s</p>\n", (char *)passed_over->pdata[i]);
}
