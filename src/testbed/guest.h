/* A command in a QEMU guest that boots a given kernel on this host's files, with no network. */
#pragma once

#include "base/error.h"

struct guest {
    const char *kernel;  /* an image, or a build tree */
    const char *cmdline; /* added to the kernel's command line */
    const char *out;     /* the one host folder that the guest can write to, or NULL */
    unsigned int megabytes;
    double deadline; /* seconds from boot */
    bool emulate;
};

/* Whether this host can run a guest on its real CPU. */
bool guest_has_kvm(void);

/* Refuses a kernel or a command line that cannot be booted, and a host that lacks the tools. */
bool guest_check(const struct guest *guest, GError **error);

/* Runs the command as root, in the current folder, and passes on its standard output and error.
 * A status other than 0 becomes the error's code. A hang or a panic is STATUS_FAILED. */
bool guest_run(const struct guest *guest, const char *const *argv, GError **error);
