/* Chooses addresses and ports whose packets pass every program from end to end. */
#pragma once

#include "suites/subject.h"

struct flow {
    bool udp;
    unsigned mtu;

    /* What flow_choose() sets. */
    const char *sender, *receiver;
    uint16_t source_port, port;
    unsigned payload; /* of a full packet */
};

/* If no choice passes, the error names the rule or object in the way. `rules` may be NULL. */
bool flow_choose(struct flow *flow, const struct rules *rules, const GPtrArray *subjects,
                 GError **error);
