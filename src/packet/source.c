#include "packet/source.h"

#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

#include "packet/link.h"
#include "packet/synthetic.h"

struct source {
    GRand *rand;  /* for the synthetic set */
    char **paths; /* for captures */
    size_t opened;
    struct capture *capture;
    uint64_t unknown; /* packets of this capture whose link type is not supported */
    uint16_t unknown_type;
    uint64_t counts[LINK_OUTCOMES];
    json_t *notes;
    uint8_t room[FRAME_MAX];
};

static struct source *source_new(void)
{
    struct source *source = g_new0(struct source, 1);

    source->notes = json_array();
    return source;
}

struct source *source_synthetic(void)
{
    struct source *source = source_new();

    source->rand = g_rand_new_with_seed(0xdd05);
    return source;
}

static bool refuse_link(const struct capture *capture, uint16_t linktype, GError **error)
{
    g_autofree char *name = link_name(linktype);

    return error_set(error, STATUS_USAGE,
                     "%s has the link type %s, which gives no Ethernet frames; capture on an "
                     "Ethernet, raw IP or loopback interface, or with `tcpdump -i any`",
                     stream_name(capture->stream), name);
}

static bool open_next(struct source *source, GError **error)
{
    source->unknown = 0;
    source->capture = capture_open(source->paths[source->opened++], error);
    if (!source->capture)
        return false;
    /* Only pcap knows its one interface by now. */
    const GArray *interfaces = source->capture->interfaces;
    uint16_t linktype = interfaces->len ? ((struct interface *)interfaces->data)->linktype : 0;

    return link_known(linktype) || refuse_link(source->capture, linktype, error);
}

/* A mistyped name should not wait for the gigabytes before it. */
static bool check_paths(const char *const *paths, GError **error)
{
    for (; *paths; paths++) {
        if (!g_str_equal(*paths, "-") && access(*paths, R_OK) != 0)
            return error_errno(error, STATUS_USAGE, errno, "cannot read %s", *paths);
        if (g_str_equal(*paths, "-") && g_strv_contains(paths + 1, "-"))
            return error_set(error, STATUS_USAGE, "standard input can be read once; name - once");
    }
    return true;
}

struct source *source_open(const char *const *paths, GError **error)
{
    g_autoptr(Source) source = source_new();

    source->paths = g_strdupv((char **)paths);
    if (!check_paths(paths, error) || (*paths && !open_next(source, error)))
        return NULL;
    return g_steal_pointer(&source);
}

static void add_note(struct source *source, char *note)
{
    json_array_append_new(source->notes, json_text(note));
    g_free(note);
}

static bool close_capture(struct source *source, GError **error)
{
    g_autoptr(Capture) capture = g_steal_pointer(&source->capture);
    g_autofree char *link = link_name(source->unknown_type);
    const char *name = stream_name(capture->stream);

    if (source->unknown && source->unknown == capture->packets)
        return refuse_link(capture, source->unknown_type, error);
    if (source->unknown)
        add_note(source,
                 g_strdup_printf("%s: packets of the link type %s are skipped", name, link));
    if (stream_cut_short(capture->stream))
        add_note(source, g_strdup_printf("%s ends mid-packet; whole packets read from it: %" PRIu64,
                                         name, capture->packets));
    return true;
}

static bool next_record(struct source *source, struct record *record, GError **error)
{
    while (source->capture || (source->paths[source->opened] && open_next(source, error))) {
        GError *failure = NULL;

        if (source->capture->next(source->capture, record, &failure))
            return true;
        if (failure || !close_capture(source, &failure)) {
            g_propagate_error(error, failure);
            break;
        }
    }
    return false;
}

bool source_next(struct source *source, struct frame *frame, GError **error)
{
    struct record record;

    if (source->rand) {
        if (source->counts[LINK_WHOLE] == SOURCE_SYNTHETIC_FRAMES)
            return false;
        source->counts[LINK_WHOLE]++;
        *frame = (struct frame){source->room, synthetic_frame(source->rand, source->room)};
        return true;
    }
    while (next_record(source, &record, error)) {
        enum link_outcome outcome = link_convert(&record, source->room, frame);

        source->counts[outcome]++;
        if (outcome == LINK_WHOLE || outcome == LINK_PADDED)
            return true;
        if (outcome == LINK_UNKNOWN_TYPE) {
            source->unknown++;
            source->unknown_type = record.linktype;
        }
    }
    return false;
}

json_t *source_account(const struct source *source)
{
    json_int_t padded = source->counts[LINK_PADDED], skipped = 0;
    json_t *reasons = json_object();

    for (int i = LINK_PADDED + 1; i < LINK_OUTCOMES; i++) {
        skipped += source->counts[i];
        if (source->counts[i])
            json_object_set_new(reasons, link_reason(i), json_integer(source->counts[i]));
    }
    return json_pack("{sI sI sI so so}", "packets", (json_int_t)source->counts[LINK_WHOLE] + padded,
                     "padded", padded, "skipped", skipped, "skipped_by_reason", reasons, "notes",
                     json_deep_copy(source->notes));
}

void source_free(struct source *source)
{
    if (!source)
        return;
    g_clear_pointer(&source->rand, g_rand_free);
    g_strfreev(source->paths);
    capture_free(source->capture);
    json_decref(source->notes);
    g_free(source);
}
