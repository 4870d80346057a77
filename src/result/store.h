/* Result files on disk. */
#pragma once

#include "result/result.h"

/* Writes a new file in the folder, whole or not at all, and gives its path. */
char *store_save(const json_t *result, const char *folder, GError **error);

/* Reads a result of any released format. A damaged or foreign file is STATUS_USAGE, by name. */
json_t *store_load(const char *path, GError **error);

/* The text of a result file. */
char *store_text(const json_t *result);
