/* What each ruleset costs, and what a better order of the rules would save. */
#pragma once

#include "suites/subject.h"

/* Adds the cases `ruleset/N`, and `reordered` if moving rules would help on these packets. */
bool breakdown_add(GPtrArray *subjects, json_t *result, const struct rules *rules,
                   const GPtrArray *packets, GError **error);

/* `dropped_share` is that of the capture's packets which do not pass the whole chain. */
void breakdown_say(json_t *result, const GPtrArray *subjects, double dropped_share);
