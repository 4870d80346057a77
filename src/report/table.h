/* A result as text for a terminal or a pipe. */
#pragma once

#include <stdio.h>

#include "result/result.h"

/* The context, the cases, the findings and the warnings; the result's summary comes last. */
void table_print(FILE *out, const json_t *result);

/* The result's tables, none of them empty, as a GPtrArray that owns its Grids. */
GPtrArray *table_grids(const json_t *result);
