#include "base/interrupt.h"

#include <signal.h>

static volatile sig_atomic_t interrupted;

static void note_signal(int number)
{
    interrupted = 1;
}

void interrupt_catch(void)
{
    const struct sigaction action = {.sa_handler = note_signal, .sa_flags = SA_RESETHAND};

    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    sigaction(SIGHUP, &action, NULL);
}

bool interrupt_check(GError **error)
{
    return !interrupted || error_set(error, STATUS_INTERRUPTED, "interrupted");
}
