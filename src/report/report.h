/* The HTML report. */
#pragma once

#include "base/error.h"

/* Writes index.html and plots/ in `folder` from the results at `path`, and gives the page's path.
 */
char *report_write(const char *path, const char *folder, GError **error);
