/* The gnuplot script and data file of one plot. Users' text goes only into single-quoted strings
 * and comments, where gnuplot runs and expands nothing. */
#pragma once

#include "report/plot.h"

/* Each point has hypertext, which is its index in the plot. */
void script_write(const Plot *plot, GString *script, GString *data);
