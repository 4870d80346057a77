#include "report/report.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>

#include "base/asset.h"
#include "base/fd.h"
#include "base/file.h"
#include "report/sections.h"
#include "report/text.h"

static const struct {
    const char *id, *title;
    void (*add)(Page *page);
} sections[] = {
    {"cost", "Tail calls", section_cost},           {"paper", "The paper's figures", section_paper},
    {"layouts", "Layouts", section_layouts},        {"chain", "Chains", section_chain},
    {"egress", "Egress denylists", section_egress}, {"profiles", "Profiles", section_profiles},
    {"history", "History", section_history},
};

static void add_body(const Page *page, GString *out)
{
    g_autoptr(GString) links = g_string_new(NULL);
    g_autoptr(GString) parts = g_string_new(NULL);

    for (size_t i = 0; i < G_N_ELEMENTS(sections); i++) {
        g_autoptr(GString) figures = g_string_new(NULL);

        page_html(page, sections[i].id, figures);
        if (!figures->len)
            continue;
        text_html(links, "<a href=\"#%s\">%s</a>", sections[i].id, sections[i].title);
        text_html(parts, "<section id=\"%s\"><h2>%s</h2>", sections[i].id, sections[i].title);
        g_string_append_printf(parts, "%s</section>\n", figures->str);
    }
    overview_top(page, out);
    g_string_append_printf(out,
                           "<nav>%s<a href=\"#runs\">Latest runs</a></nav>\n%s"
                           "<section id=\"runs\"><h2>Latest runs</h2>\n",
                           links->str, parts->str);
    overview_runs(page, out);
    g_string_append(out, "</section>\n");
}

/* The page's policy lets this script run, and no other. */
static char *script_hash(const char *script)
{
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    guint8 digest[32];
    gsize size = sizeof(digest);

    g_checksum_update(checksum, (const guchar *)script, -1);
    g_checksum_get_digest(checksum, digest, &size);
    return g_base64_encode(digest, size);
}

static char *page_text(const Page *page)
{
    const char *script = asset_text("bench/templates/page.js");
    g_autofree char *hash = script_hash(script);
    g_autoptr(GString) body = g_string_new(NULL);
    GString *out = g_string_new(asset_text("bench/templates/page.html"));

    add_body(page, body);
    g_string_replace(out, "@VERSION@", DROPBENCH_VERSION, 1);
    g_string_replace(out, "@STYLE@", asset_text("bench/templates/page.css"), 1);
    g_string_replace(out, "@HASH@", hash, 1);
    g_string_replace(out, "@SCRIPT@", script, 1);
    g_string_replace(out, "@BODY@", body->str, 1); /* last: it holds users' text */
    return g_string_free(out, false);
}

/* Two reports into one folder take turns. */
static int lock_folder(const char *folder, GError **error)
{
    g_autofree char *path = g_build_filename(folder, ARCHIVE_REPORT_MARK, NULL);
    scoped_fd int fd = open(path, O_RDONLY | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666);

    if (fd >= 0 && flock(fd, LOCK_EX) == 0)
        return g_steal_fd(&fd);
    error_errno(error, STATUS_FAILED, errno, "cannot lock %s", path);
    return -1;
}

char *report_write(const char *path, const char *folder, GError **error)
{
    g_autofree char *plots = g_build_filename(folder, "plots", NULL);
    g_autofree char *index = g_build_filename(folder, "index.html", NULL);

    if (!g_file_test(path, G_FILE_TEST_EXISTS)) {
        error_set(error, STATUS_USAGE,
                  "there is no folder %s; name the one that a benchmark's --out wrote to", path);
        return NULL;
    }
    scoped_fd int lock = file_make_folder(plots, error) ? lock_folder(folder, error) : -1;
    g_autoptr(Archive) archive = lock >= 0 ? archive_read(path, error) : NULL;

    if (!archive)
        return NULL;
    g_autoptr(Page) page = page_new(archive);

    for (size_t i = 0; i < G_N_ELEMENTS(sections); i++) {
        page->section = sections[i].id;
        sections[i].add(page);
    }
    g_autofree char *text = page_draw(page, plots, error) ? page_text(page) : NULL;

    return text && file_write(index, text, -1, error) ? g_steal_pointer(&index) : NULL;
}
