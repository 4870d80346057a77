#include "measure/quiet.h"

#include <math.h>

#include "base/clock.h"
#include "base/interrupt.h"
#include "stats/stats.h"

/* A second thread takes about half of the core's width, so the gauge rises by 1.5 to 2 times. */
static const double SHARED = 1.25, LEARN_SECONDS = 0.02;

/* The time of instructions that fill the core's width, over that of a chain which leaves most of it
 * idle. The clock's frequency cancels. About 2 µs. */
static double read_gauge(void)
{
    int64_t start = clock_ns();
    uint64_t product = 3;

    for (int i = 0; i < 100; i++)
        __asm__ volatile(".rept 256\nnop\n.endr");
    int64_t middle = clock_ns();

    for (int i = 0; i < 800; i++) {
        product *= product;
        __asm__ volatile("" : "+r"(product));
    }
    return (double)(middle - start) / (double)MAX(clock_ns() - middle, 1);
}

/* One low reading may be an interrupt in the chain, so only many together lower the standard. */
static double settle(const struct quiet *quiet)
{
    double readings[15];

    for (size_t i = 0; i < G_N_ELEMENTS(readings); i++)
        readings[i] = quiet->gauge();
    return stats_quantile(readings, G_N_ELEMENTS(readings), 0.75);
}

struct quiet quiet_new(double budget_seconds, double (*gauge)(void))
{
    struct quiet quiet = {INFINITY,       clock_seconds(), 0,
                          budget_seconds, false,           gauge ? gauge : read_gauge};

    while (budget_seconds > 0 && clock_seconds() < quiet.start + LEARN_SECONDS)
        quiet.alone = fmin(quiet.alone, settle(&quiet));
    return quiet;
}

static bool is_alone(struct quiet *quiet)
{
    double reading = quiet->gauge();

    /* Late in a run there is no time to start again, so the standard stays. */
    if (reading * SHARED < quiet->alone && clock_seconds() < quiet->start + quiet->budget / 2) {
        double level = settle(quiet);

        if (level * SHARED < quiet->alone) {
            quiet->alone = level;
            quiet->fell = true;
        }
    }
    return reading < quiet->alone * SHARED;
}

static void lose(struct quiet *quiet, double since)
{
    quiet->lost += clock_seconds() - since;
    if (quiet->lost > quiet->budget / 2 || !interrupt_check(NULL))
        quiet->budget = 0;
}

double quiet_wait(struct quiet *quiet)
{
    double now = clock_seconds();

    for (; quiet->budget > 0 && !is_alone(quiet); now = clock_seconds())
        lose(quiet, now);
    return now;
}

bool quiet_held(struct quiet *quiet, double since)
{
    if (quiet->budget <= 0 || is_alone(quiet))
        return true;
    lose(quiet, since);
    return false;
}
