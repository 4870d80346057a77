/* Moves where the kernel puts the next programs in memory, which moves their cost. */
#pragma once

#include "base/error.h"

struct placement;

struct placement *placement_new(guint32 seed);

/* Call before each load that will be timed. */
bool placement_stir(struct placement *placement, GError **error);

void placement_free(struct placement *placement);

typedef struct placement Placement;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Placement, placement_free)
