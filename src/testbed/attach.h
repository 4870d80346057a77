/* Native XDP on a lab's receiver. The device holds its own reference to the program. */
#pragma once

#include "testbed/lab.h"

/* Attaches the first program, through libxdp and without its dispatcher. */
bool attach_first(const struct lab *lab, int program_fd, GError **error);

/* Replaces the program in one step, so that every packet meets one or the other; -1 removes it.
 * On return the kernel's XDP dispatcher jumps straight to the new one. */
bool attach_swap(const struct lab *lab, int program_fd, GError **error);
