#pragma once

#include "base/error.h"

#define SANDBOX_BPFFS "/sys/fs/bpf"

/* Checks for root, then moves this process for good into a new network namespace with no route
 * and a private mount namespace with its own empty /sys/fs/bpf. Whatever it makes there ends with
 * the process, even on SIGKILL. Call it before any thread starts; later calls do nothing. */
bool sandbox_enter(GError **error);

/* Mounts a kernel file system in the private mount namespace, unless one of that type is there. */
bool sandbox_mount(const char *type, const char *path, GError **error);
