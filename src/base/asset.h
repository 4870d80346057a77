/* The scripts and templates that are compiled into the program. */
#pragma once

/* The text of a file by its path in the source tree, such as "probes/kprobe.bt". Never NULL. */
const char *asset_text(const char *path);
