#include "testbed/cgroup.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "base/fd.h"
#include "base/file.h"

/* The first line of the file that matches, then the groups of the pattern. */
static char **match_line(const char *path, const char *pattern)
{
    g_autofree char *text = file_read_setting(path);
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;

    return text && g_regex_match(regex, text, 0, &match) ? g_match_info_fetch_all(match) : NULL;
}

static char *own_folder(void)
{
    g_auto(GStrv) own = match_line("/proc/self/cgroup", "^0::(.*)$");
    g_auto(GStrv) mount =
        match_line("/proc/self/mountinfo", "^\\S+ \\S+ \\S+ (\\S+) (\\S+) .* - cgroup2 ");

    if (!own || !mount)
        return NULL;
    /* A container may have only its own part of the hierarchy mounted. */
    g_autofree char *root = g_strcompress(mount[1]);
    g_autofree char *point = g_strcompress(mount[2]);

    return g_str_has_prefix(own[1], root) ? g_build_filename(point, own[1] + strlen(root), NULL)
                                          : NULL;
}

static void leave_session(void *data)
{
    setsid();
}

/* Not a `struct child`, which dies with this process. It tries again while the members exit. */
static bool start_janitor(struct cgroup *cgroup, GError **error)
{
    static const char script[] = "trap '' INT TERM HUP; read -r line; tries=600\n"
                                 "while [ -d \"$1\" ] && ! rmdir \"$1\" && [ $tries -gt 0 ]; do\n"
                                 "    tries=$((tries - 1)); sleep 0.1\n"
                                 "done";
    const char *argv[] = {"/bin/sh", "-c", script, "dropbench-janitor", cgroup->path, NULL};

    return g_spawn_async_with_pipes("/", (char **)argv, NULL,
                                    G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_CLOEXEC_PIPES |
                                        G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_STDERR_TO_DEV_NULL,
                                    leave_session, NULL, &cgroup->janitor, &cgroup->leash, NULL,
                                    NULL, error);
}

struct cgroup *cgroup_new(GError **error)
{
    g_autofree char *parent = own_folder();
    g_autofree char *id = g_uuid_string_random();

    if (!parent) {
        error_set(error, STATUS_HOST, "this host has no cgroup v2 hierarchy mounted");
        return NULL;
    }
    g_autoptr(Cgroup) cgroup = g_new(struct cgroup, 1);
    char *path = g_strdup_printf("%s/dropbench-%d-%.8s", parent, getpid(), id);

    *cgroup = (struct cgroup){path, -1, -1, -1, -1, 0};
    if (!start_janitor(cgroup, error))
        return NULL;
    if (mkdir(path, 0700) < 0 || (cgroup->folder = open(path, O_DIRECTORY | O_CLOEXEC)) < 0 ||
        (cgroup->procs = openat(cgroup->folder, "cgroup.procs", O_WRONLY | O_CLOEXEC)) < 0 ||
        (cgroup->home = openat(cgroup->folder, "../cgroup.procs", O_WRONLY | O_CLOEXEC)) < 0) {
        error_errno(error, STATUS_HOST, errno, "cannot make a cgroup in %s", parent);
        return NULL;
    }
    return g_steal_pointer(&cgroup);
}

void cgroup_free(struct cgroup *cgroup)
{
    if (!cgroup)
        return;
    fd_close(&cgroup->folder);
    fd_close(&cgroup->procs);
    fd_close(&cgroup->home);
    fd_close(&cgroup->leash);
    while (cgroup->janitor && waitpid(cgroup->janitor, NULL, 0) < 0 && errno == EINTR)
        ;
    g_free(cgroup->path);
    g_free(cgroup);
}

bool cgroup_enter(const struct cgroup *cgroup)
{
    return write(cgroup->procs, "0", 1) == 1;
}

bool cgroup_leave(const struct cgroup *cgroup)
{
    return write(cgroup->home, "0", 1) == 1;
}
