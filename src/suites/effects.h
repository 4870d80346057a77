/* The paired differences that benchmarks 1 and 2 share, and their closing sentences. */
#pragma once

#include "suites/subject.h"

/* Sets, from the cases' `ns_per_packet`: each chained layout's cost per hop, `control_ns`, and
 * `difference_ns` of each other layout or object against the case that the control copies. */
void effects_find(json_t *result, const GPtrArray *subjects);

/* Adds those findings' sentences, the tail call's last. With `pps` above 0, also in CPU cores. */
void effects_say(json_t *result, const GPtrArray *subjects, double pps);

/* The parts of those two that concern the A/A control. */
void effects_find_control(json_t *result, const GPtrArray *subjects);
void effects_warn_control(json_t *result);

/* Such as "6.1 ns (95%: 5.9 to 6.3)". */
char *effects_figure(struct estimate estimate);
