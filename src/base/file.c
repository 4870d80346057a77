#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

char *file_read_setting(const char *path)
{
    char *text = NULL;

    return g_file_get_contents(path, &text, NULL, NULL) ? g_strstrip(text) : NULL;
}

static bool write_error(const char *path, GError **error)
{
    return error_errno(error, STATUS_FAILED, errno, "cannot write %s", path);
}

bool draft_open(struct draft *draft, const char *path, GError **error)
{
    char *real = realpath(path, NULL);
    struct stat status;

    *draft = (struct draft){.path = real ? real : g_strdup(path)};
    if (lstat(draft->path, &status) == 0 && !S_ISREG(status.st_mode)) {
        draft->file = fopen(draft->path, "we");
    } else {
        g_autofree char *temporary = g_strconcat(draft->path, ".XXXXXX", NULL);
        int fd = g_mkstemp_full(temporary, O_WRONLY | O_CLOEXEC, 0666);

        if (fd >= 0) {
            draft->temporary = g_steal_pointer(&temporary);
            draft->file = fdopen(fd, "w");
        }
    }
    return draft->file || write_error(path, error);
}

bool draft_finish(struct draft *draft, GError **error)
{
    if (fflush(draft->file) != 0 || ferror(draft->file) ||
        (draft->temporary && rename(draft->temporary, draft->path) != 0))
        return write_error(draft->path, error);
    g_clear_pointer(&draft->temporary, g_free);
    return true;
}

void draft_clear(struct draft *draft)
{
    g_clear_pointer(&draft->file, fclose);
    if (draft->temporary)
        unlink(draft->temporary);
    g_free(draft->temporary);
    g_free(draft->path);
}

bool file_write(const char *path, const void *data, gssize size, GError **error)
{
    g_auto(Draft) draft = {0};
    size_t length = size < 0 ? strlen(data) : (size_t)size;

    return draft_open(&draft, path, error) &&
           (!length || fwrite(data, length, 1, draft.file) == 1 || write_error(path, error)) &&
           draft_finish(&draft, error);
}

bool file_make_folder(const char *path, GError **error)
{
    if (g_mkdir_with_parents(path, 0777) == 0 && access(path, W_OK | X_OK) == 0)
        return true;
    return error_errno(error, STATUS_FAILED, errno, "cannot write to the folder %s", path);
}
