/* A child of this process's cgroup in the v2 hierarchy. It is removed even after SIGKILL. */
#pragma once

#include "base/error.h"

struct cgroup {
    char *path;
    int folder;      /* where programs attach */
    int procs, home; /* cgroup.procs of the child, and of this process's own cgroup */
    int leash;       /* the janitor removes the cgroup when this pipe closes */
    GPid janitor;
};

/* STATUS_HOST if there is no hierarchy that can be written. */
struct cgroup *cgroup_new(GError **error);
void cgroup_free(struct cgroup *cgroup);

typedef struct cgroup Cgroup;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Cgroup, cgroup_free)

/* Move the calling process in and out, with system calls only; false leaves errno. A socket stays
 * in the cgroup where it was made. */
bool cgroup_enter(const struct cgroup *cgroup);
bool cgroup_leave(const struct cgroup *cgroup);
