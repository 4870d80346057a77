/* libxdp's multi-program dispatcher. */
#pragma once

#include "base/error.h"

struct dispatcher;

/* Runs each program of the object, in order, under one real dispatcher. STATUS_HOST if the kernel
 * cannot do that. */
struct dispatcher *dispatcher_load(GBytes *elf, GError **error);

/* The dispatcher's program, then those that it calls. */
const GArray *dispatcher_fds(const struct dispatcher *dispatcher);

void dispatcher_free(struct dispatcher *dispatcher);
