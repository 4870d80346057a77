/* The facts about this host that decide whether two results can be compared. */
#pragma once

#include <stdbool.h>

#include "base/json.h"

/* The JIT's settings show only in the host's network namespace: call this before leaving it. */
void context_remember(void);

json_t *context_read(void);

/* Whether the CPU is QEMU's software emulation, whose timings say nothing about cost. */
bool context_emulated(void);
