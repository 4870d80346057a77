/* What every egress filter shares: finding the destination, and the verdicts. */
#pragma once

#include "codegen/object.h"
#include "rules/address.h"

/* The destination lies at this offset on the stack, as in the packet. The bytes below are free. */
enum {
    EGRESS_DESTINATION = -16
};

struct egress_builder {
    struct object *object;
    struct assembler *as;
    label_t drop;
    void *data;
};

/* Emits the lookup in one family's prefixes. A miss runs off its end. */
typedef void egress_emit(const struct egress_builder *builder, const struct address_range *prefixes,
                         size_t count);

/* An object whose program `filter` drops packets to a denylist (rules/denylist.h). With an empty
 * list it only returns. */
GBytes *egress_build(enum hook hook, const GArray *list, egress_emit *emit, void *data);

/* What a filter returns at a tc or cgroup hook. */
uint32_t egress_verdict(enum hook hook, bool drop);
