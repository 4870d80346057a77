/* One command under each pair of a kernel and a kernel command line. */
#pragma once

#include "testbed/guest.h"

struct matrix {
    GPtrArray *kernels, *cmdlines; /* of strings; neither is empty */
    struct guest guest;            /* what all guests share */
};

/* One guest at a time, so that none disturbs another's timing. A guest that fails is reported and
 * the rest go on; the error has the status of the first that failed. */
bool matrix_run(const struct matrix *matrix, const char *const *argv, GError **error);
