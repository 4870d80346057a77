/* Tells when another thread is running on this CPU's core. That can double a cost, and in a guest
 * no statistic shows it: the thread is the host's. */
#pragma once

#include <stdbool.h>

struct quiet {
    double alone;       /* the gauge's lowest reading */
    double start, lost; /* in seconds: when it began, and the time spent waiting or wasted */
    double budget;      /* it waits for at most half of this; 0 when it has given up */
    bool fell;          /* `alone` was too high: what has been timed so far had company */
    double (*gauge)(void);
};

/* Call it pinned. With a budget of 0 it does nothing. `gauge` is NULL but in tests. */
struct quiet quiet_new(double budget_seconds, double (*gauge)(void));

/* Waits until the core is this thread's alone, and gives the time. */
double quiet_wait(struct quiet *quiet);

/* Whether it still is. If not, what was timed since that wait should be timed again. */
bool quiet_held(struct quiet *quiet, double since);
