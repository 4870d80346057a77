/* What the kernel made of loaded programs. `fds` is an array of int. */
#pragma once

#include <linux/bpf.h>

#include "base/error.h"

/* All zero if it cannot be read. */
struct bpf_prog_info inspect_info(int fd);

/* STATUS_HOST if the kernel would interpret the program. */
bool inspect_jitted(int fd, GError **error);

/* The instructions after verification, and the bytes of machine code. */
struct footprint {
    size_t instructions, bytes;
};

struct footprint inspect_footprint(const GArray *fds);

/* How many jumps in the programs' machine code go straight into another of them; -1 if the code is
 * hidden, or is for a CPU other than x86-64. */
int inspect_direct_jumps(const GArray *fds);
