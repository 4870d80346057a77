#pragma once

#include <glib.h>

/* An XDP object that does fixed work, much like a scan of rules, and passes all. `compare` reads
 * the machine's speed from it, so its instructions must never change. */
GBytes *yardstick_build(void);
