/* Draws plots with gnuplot. */
#pragma once

#include "report/plot.h"

/* Writes NAME.gp, NAME.dat and NAME.svg in the folder for each Plot, and sets its `svg` to the
 * markup for a page. `gnuplot NAME.gp` in that folder draws it again. */
bool gnuplot_draw(GPtrArray *plots, const char *folder, GError **error);

/* Writes a file beside the page. It is not synced: there are hundreds, and all can be remade. */
bool gnuplot_save(const char *folder, const char *name, const char *suffix, const char *text,
                  GError **error);
