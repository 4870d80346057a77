/* The `indexed` layout's prefix lookup as an egress filter. */
#pragma once

#include "codegen/object.h"

/* As egress_build() gives it. The tables are inside the object. */
GBytes *denylist_indexed(enum hook hook, const GArray *list);
