/* The `indexed` layout's prefix lookup as an egress filter. */
#pragma once

#include "codegen/object.h"

/* An object whose program `filter` drops packets to any of the ranges (struct address_range, of
 * either family) and passes the rest. Its tables are inside it. */
GBytes *denylist_indexed(enum hook hook, const GArray *ranges);
