/* What to put in the maps and variables of users' objects: see docs/objects.md. */
#pragma once

#include "base/error.h"

struct bpf_object;
struct fill;

/* Reads a NULL-ended list of files. */
struct fill *fill_read(const char *const *paths, GError **error);
void fill_free(struct fill *fill);

/* Before and after the load. Each applies the lines whose name the object has. `fill` may be NULL.
 */
bool fill_variables(const struct fill *fill, struct bpf_object *object, GError **error);
bool fill_maps(const struct fill *fill, struct bpf_object *object, GError **error);

/* An error that names a line which no object so far has taken. */
bool fill_check_used(const struct fill *fill, GError **error);
