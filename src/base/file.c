#include "base/file.h"

#include <errno.h>
#include <unistd.h>

char *file_read_setting(const char *path)
{
    char *text = NULL;

    return g_file_get_contents(path, &text, NULL, NULL) ? g_strstrip(text) : NULL;
}

bool file_write(const char *path, const void *data, gssize size, GError **error)
{
    /* Renaming over a device or a pipe would replace it. */
    bool special =
        g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_REGULAR);
    GFileSetContentsFlags flags =
        special ? G_FILE_SET_CONTENTS_NONE : G_FILE_SET_CONTENTS_CONSISTENT;

    return g_file_set_contents_full(path, data, size, flags, 0666, error);
}

bool file_make_folder(const char *path, GError **error)
{
    if (g_mkdir_with_parents(path, 0777) == 0 && access(path, W_OK | X_OK) == 0)
        return true;
    return error_errno(error, STATUS_FAILED, errno, "cannot write to the folder %s", path);
}
