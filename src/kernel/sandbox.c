#include "kernel/sandbox.h"

#include <errno.h>
#include <mntent.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/resource.h>
#include <unistd.h>

static bool is_mounted(const char *type, const char *path)
{
    FILE *table = setmntent("/proc/self/mounts", "re");
    bool found = false;

    for (const struct mntent *entry; table && (entry = getmntent(table));) {
        if (strcmp(entry->mnt_dir, path) == 0)
            found = strcmp(entry->mnt_type, type) == 0;
    }
    if (table)
        endmntent(table);
    return found;
}

static bool mount_new(const char *type, const char *path, GError **error)
{
    return mount(type, path, type, 0, NULL) == 0 ||
           error_errno(error, STATUS_HOST, errno, "cannot mount %s on %s", type, path);
}

bool sandbox_mount(const char *type, const char *path, GError **error)
{
    return sandbox_enter(error) && (is_mounted(type, path) || mount_new(type, path, error));
}

bool sandbox_enter(GError **error)
{
    static bool entered;
    struct rlimit files;

    if (entered)
        return true;
    if (geteuid() != 0)
        return error_set(error, STATUS_HOST, "loading BPF programs needs root: run it with sudo");
    if (unshare(CLONE_NEWNET | CLONE_NEWNS) != 0 ||
        mount("none", "/", NULL, MS_REC | MS_PRIVATE, NULL) != 0)
        return error_errno(error, STATUS_HOST, errno,
                           "cannot make private namespaces (a container must be privileged)");
    /* A chain takes a file descriptor for each program. */
    if (getrlimit(RLIMIT_NOFILE, &files) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
    entered = mount_new("bpf", SANDBOX_BPFFS, error);
    return entered;
}
