#include "report/archive.h"

#include <string.h>
#include <sys/stat.h>

#include "base/log.h"
#include "report/describe.h"
#include "report/text.h"
#include "result/store.h"

enum {
    MOST_MEGABYTES = 64
};

struct reader {
    Archive *archive;
    GHashTable *by_key; /* its histories */
    GMutex lock;
    GThreadPool *pool;
};

static void run_free(void *data)
{
    struct run *run = data;

    json_decref(run->result);
    g_free(run->path);
    g_free(run);
}

static void history_free(void *data)
{
    struct history *history = data;

    g_ptr_array_unref(history->runs);
    g_free(history->machine);
    g_free(history);
}

void archive_free(Archive *archive)
{
    g_ptr_array_unref(archive->histories);
    g_ptr_array_unref(archive->passed_over);
    g_free(archive);
}

const struct run *history_latest(const struct history *history)
{
    return history->runs->pdata[history->runs->len - 1];
}

static int run_order(const struct run *a, const struct run *b)
{
    return a->time != b->time ? (a->time > b->time) - (a->time < b->time)
                              : strcmp(a->path, b->path);
}

/* Years of nights must fit in memory, and of an old run only the estimates are drawn. */
static void keep_estimates(json_t *result)
{
    const char *name;
    json_t *item, *figure;
    size_t i;

    json_array_foreach(json_object_get(result, "cases"), i, item) {
        json_object_foreach(json_object_get(item, "metrics"), name, figure)
            json_object_del(figure, "samples");
        json_object_del(item, "distributions");
        json_object_del(item, "histogram");
        json_object_del(item, "profile");
    }
}

/* Gives the run that is no longer among its history's last two, if there is one. */
static struct run *insert(struct reader *reader, struct run *run)
{
    g_autofree char *machine = describe_machine(run->result);
    g_autofree char *key = g_strjoin("\n", json_get_text(run->result, "benchmark"),
                                     json_get_text(run->result, "title"), machine, NULL);
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&reader->lock);
    struct history *history = g_hash_table_lookup(reader->by_key, key);

    if (!history) {
        history = g_new(struct history, 1);
        *history =
            (struct history){g_steal_pointer(&machine), g_ptr_array_new_with_free_func(run_free)};
        g_hash_table_insert(reader->by_key, g_steal_pointer(&key), history);
        g_ptr_array_add(reader->archive->histories, history);
    }
    GPtrArray *runs = history->runs;
    guint place = runs->len;

    while (place && run_order(runs->pdata[place - 1], run) > 0)
        place--;
    g_ptr_array_insert(runs, (int)place, run);
    reader->archive->run_count++;
    return runs->len > 2 ? runs->pdata[MIN(place, runs->len - 3)] : NULL;
}

static bool read_file(struct reader *reader, const char *path, GError **error)
{
    struct stat about;

    if (stat(path, &about) == 0 && about.st_size > (off_t)MOST_MEGABYTES << 20)
        return error_set(error, STATUS_USAGE, "%s is over %d MiB, which no dropbench result is",
                         path, MOST_MEGABYTES);
    json_t *result = store_load(path, error);

    if (!result)
        return false;
    g_autoptr(GDateTime) started = describe_started(result);
    struct run *run = g_new(struct run, 1);

    *run = (struct run){g_strdup(path), result};
    if (started)
        run->time =
            (double)g_date_time_to_unix(started) + g_date_time_get_microsecond(started) / 1e6;
    if ((run = insert(reader, run)))
        keep_estimates(run->result);
    return true;
}

static void pass_over(struct reader *reader, const char *why)
{
    g_mutex_lock(&reader->lock);
    g_ptr_array_add(reader->archive->passed_over, text_clean(why));
    g_mutex_unlock(&reader->lock);
}

static void read_entry(void *data, void *reader)
{
    g_autofree char *path = data;
    g_autofree char *lower = g_ascii_strdown(path, -1);
    g_autoptr(GError) error = NULL;

    if (!g_str_has_suffix(lower, ".json") || !g_file_test(path, G_FILE_TEST_IS_REGULAR))
        error_set(&error, STATUS_USAGE, "%s is not a .json file", path);
    if (error || !read_file(reader, path, &error))
        pass_over(reader, error->message);
}

static bool read_folder(struct reader *reader, const char *folder, GError **error)
{
    static const char *const own[] = {"index.html", "plots", "changes.md", NULL};
    g_autofree char *mark = g_build_filename(folder, ARCHIVE_REPORT_MARK, NULL);
    bool report = g_file_test(mark, G_FILE_TEST_EXISTS);
    g_autoptr(GDir) entries = g_dir_open(folder, 0, error);

    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        g_autoptr(GError) cause = NULL;

        if (*name == '.' || (report && g_strv_contains(own, name)))
            continue;
        /* A link to a folder could lead in a circle. */
        if (!g_file_test(path, G_FILE_TEST_IS_DIR) || g_file_test(path, G_FILE_TEST_IS_SYMLINK))
            g_thread_pool_push(reader->pool, g_steal_pointer(&path), NULL);
        else if (!read_folder(reader, path, &cause))
            pass_over(reader, cause->message);
    }
    return entries != NULL;
}

static int newest_first(const void *a, const void *b)
{
    return run_order(history_latest(*(struct history *const *)b),
                     history_latest(*(struct history *const *)a));
}

static int alphabetical(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

Archive *archive_read(const char *path, GError **error)
{
    g_autoptr(Archive) archive = g_new(Archive, 1);
    g_autoptr(GHashTable) by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct reader reader = {archive, by_key};

    *archive = (Archive){g_ptr_array_new_with_free_func(history_free),
                         g_ptr_array_new_with_free_func(g_free)};
    /* Parsing is most of a large report's time. */
    reader.pool = g_thread_pool_new(read_entry, &reader, (int)g_get_num_processors(), true, NULL);
    bool ok = g_file_test(path, G_FILE_TEST_IS_DIR) ? read_folder(&reader, path, error)
                                                    : read_file(&reader, path, error);

    g_thread_pool_free(reader.pool, false, true);
    g_ptr_array_sort(archive->histories, newest_first);
    g_ptr_array_sort(archive->passed_over, alphabetical);
    for (guint i = 0; i < archive->passed_over->len; i++)
        log_print(LOG_WARNING, "passed over: %s", (char *)archive->passed_over->pdata[i]);
    return ok ? g_steal_pointer(&archive) : NULL;
}

static bool same_job(const json_t *a, const json_t *b)
{
    return !strcmp(json_get_text(a, "title"), json_get_text(b, "title")) &&
           !strcmp(json_get_text(a, "benchmark"), json_get_text(b, "benchmark")) &&
           !strcmp(describe_context(a, "host"), describe_context(b, "host")) &&
           describe_emulated(a) == describe_emulated(b);
}

const struct run *archive_baseline(const Archive *archive, const struct run *run, double until)
{
    g_autofree char *machine = describe_machine(run->result);
    const struct run *found = NULL;

    for (guint i = 0; i < archive->histories->len; i++) {
        const struct history *history = archive->histories->pdata[i];
        const struct run *last = history_latest(history);

        if (last == run && history->runs->len > 1)
            return history->runs->pdata[history->runs->len - 2];
        if (last == run || last->time > until || !same_job(last->result, run->result))
            continue;
        if (strcmp(history->machine, machine) == 0)
            return last;
        found = found ? found : last;
    }
    return found;
}
