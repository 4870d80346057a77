/* Which CPUs the benchmarks run on. */
#pragma once

#include "base/error.h"

/* The nth CPU from the end of those that the process was given, wrapping round if there are few.
 * The last CPUs take the fewest interrupts on most hosts. */
int cpu_choose(unsigned nth);

/* Pins the calling thread; children inherit it. */
bool cpu_pin(int cpu, GError **error);

/* Gives the calling thread back all the CPUs that the process was given. */
void cpu_unpin(void);
