/* Ctrl-C as an error that unwinds, so that finished work is kept. */
#pragma once

#include "base/error.h"

/* Catches the first SIGINT, SIGTERM or SIGHUP. A second one ends the process. */
void interrupt_catch(void);

/* False, with STATUS_INTERRUPTED, once a signal has come. */
bool interrupt_check(GError **error);
