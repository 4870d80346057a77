/* What this host does with BPF programs, found by loading one. */
#pragma once

#include "base/error.h"

/* Loads an XDP program that passes all, after `length` idle instructions. Gives -errno or its fd.
 */
int host_load_filler(unsigned length);

/* STATUS_HOST if it loads no XDP program, or would interpret it. */
bool host_check_jit(GError **error);

/* Whether anything has run-time statistics on. The sysctl does not show all who can. */
bool host_stats_on(void);
