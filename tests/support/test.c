#include "support/test.h"

#include <glib/gstdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void assert_no_error(const GError *error)
{
    if (error)
        fail_msg("%s", error->message);
}

void assert_error(GError **error, enum status status, const char *part)
{
    const char *message = *error ? (*error)->message : "no error";

    if (!*error || !strstr(message, part))
        fail_msg("wanted an error with \"%s\", got: %s", part, message);
    assert_int_equal(error_status(*error), status);
    g_clear_error(error);
}

char *shared_path(const char *relative)
{
    char *path = g_build_filename(SOURCE_DIR, "..", "shared", "data", relative, NULL);

    if (!g_file_test(path, G_FILE_TEST_EXISTS)) {
        g_clear_pointer(&path, g_free);
        skip();
    }
    return path;
}

static GPtrArray *scratch_paths; /* the folder, then its files */

static void remove_scratch(void)
{
    for (guint i = scratch_paths->len; i-- > 0;)
        g_remove(scratch_paths->pdata[i]);
    g_ptr_array_unref(scratch_paths);
}

const char *scratch_file(const char *name, const void *data, gssize size)
{
    if (!scratch_paths) {
        scratch_paths = g_ptr_array_new_with_free_func(g_free);
        g_ptr_array_add(scratch_paths, g_dir_make_tmp("dropbench-test-XXXXXX", NULL));
        atexit(remove_scratch);
    }
    char *path = g_build_filename(scratch_paths->pdata[0], name, NULL);

    g_ptr_array_add(scratch_paths, path);
    g_remove(path); /* GLib 2.74 does not truncate a file that it writes in place */
    assert_true(g_file_set_contents_full(path, data, size, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
    return path;
}

void need_root(void)
{
    if (geteuid() != 0)
        skip();
}
