#include "report/flame.h"

#include <string.h>

#include "report/text.h"

enum {
    ROW_HEIGHT = 17,
    MOST_DEPTH = 128
};

/* Narrower frames, as a share of all samples, are too thin to see. */
#define LEAST_SHARE 0.003

struct frame {
    double samples;
    GTree *callees; /* by name */
};

static void frame_free(void *data)
{
    struct frame *frame = data;

    g_tree_unref(frame->callees);
    g_free(frame);
}

static int by_name(const void *a, const void *b, void *unused)
{
    return strcmp(a, b);
}

static struct frame *frame_new(void)
{
    struct frame *frame = g_new(struct frame, 1);

    *frame = (struct frame){0, g_tree_new_full(by_name, NULL, g_free, frame_free)};
    return frame;
}

static double samples_of(const json_t *count)
{
    return CLAMP(json_number_value(count), 0, 1e15);
}

static void add_stack(struct frame *frame, const char *stack, double samples)
{
    g_auto(GStrv) names = g_strsplit(stack, ";", MOST_DEPTH);

    frame->samples += samples;
    for (char **name = names; *name; name++) {
        struct frame *callee = g_tree_lookup(frame->callees, *name);

        if (!callee)
            g_tree_insert(frame->callees, g_strdup(*name), callee = frame_new());
        frame = callee;
        frame->samples += samples;
    }
}

struct canvas {
    GString *out;
    GHashTable *filter_frames;
    double total;
    int rows;
};

/* Callers are above their callees, so that every graph starts at its top edge. */
static void draw(struct canvas *canvas, const char *name, const struct frame *frame, double left,
                 int depth, bool in_filter)
{
    static const char *const fills[2][3] = {{"#cfe0ee", "#bcd4e8", "#dde8f1"},
                                            {"#f0a92b", "#e69f00", "#f4b955"}};
    double share = frame->samples / canvas->total;

    if (share < LEAST_SHARE)
        return;
    g_autofree char *shown = text_shorten(name, 120);

    in_filter |= g_hash_table_contains(canvas->filter_frames, name);
    canvas->rows = MAX(canvas->rows, depth + 1);
    text_html(
        canvas->out,
        "<svg class=\"tip%s\" x=\"%.2f%%\" y=\"%d\" width=\"%.2f%%\" height=\"%d\"><title>%s: "
        "%.1f%%, %.0f samples</title><rect width=\"100%%\" height=\"100%%\" fill=\"%s\"/>"
        "<text x=\"3\" y=\"12\">%s</text></svg>\n",
        in_filter ? " filter" : "", 100 * left, depth * ROW_HEIGHT, 100 * share, ROW_HEIGHT, shown,
        100 * share, frame->samples, fills[in_filter][g_str_hash(name) % 3],
        share > 0.02 ? shown : "");
    for (GTreeNode *node = g_tree_node_first(frame->callees); node; node = g_tree_node_next(node)) {
        const struct frame *callee = g_tree_node_value(node);

        draw(canvas, g_tree_node_key(node), callee, left, depth + 1, in_filter);
        left += callee->samples / canvas->total;
    }
}

char *flame_svg(const json_t *profile)
{
    g_autoptr(GHashTable) filter_frames = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GString) frames = g_string_new(NULL);
    struct frame *root = frame_new();
    const char *stack;
    json_t *value;
    size_t i;

    json_array_foreach(json_object_get(profile, "filter_frames"), i, value) {
        if (json_is_string(value))
            g_hash_table_add(filter_frames, (char *)json_string_value(value));
    }
    json_object_foreach(json_object_get(profile, "stacks"), stack, value)
        add_stack(root, stack, samples_of(value));
    struct canvas canvas = {frames, filter_frames, root->samples};

    if (root->samples > 0)
        draw(&canvas, "all", root, 0, 0, false);
    frame_free(root);
    return canvas.rows
               ? g_strdup_printf("<svg class=\"flame\" width=\"100%%\" height=\"%d\">\n%s</svg>",
                                 canvas.rows * ROW_HEIGHT, frames->str)
               : NULL;
}

char *flame_folded(const json_t *profile)
{
    GString *out = g_string_new(NULL);
    const char *stack;
    json_t *count;

    json_object_foreach(json_object_get(profile, "stacks"), stack, count) {
        g_autofree char *line = text_clean(stack);

        g_string_append_printf(out, "%s %.0f\n", line, samples_of(count));
    }
    return g_string_free(out, false);
}
