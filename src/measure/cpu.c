#include "measure/cpu.h"

#include <errno.h>
#include <sched.h>

/* Read at the first call, before anything is pinned. */
static const cpu_set_t *given(void)
{
    static cpu_set_t cpus;

    if (CPU_COUNT(&cpus) == 0)
        sched_getaffinity(0, sizeof(cpus), &cpus);
    return &cpus;
}

int cpu_choose(unsigned nth)
{
    nth %= MAX(CPU_COUNT(given()), 1);
    for (int cpu = CPU_SETSIZE - 1; cpu > 0; cpu--) {
        if (CPU_ISSET(cpu, given()) && nth-- == 0)
            return cpu;
    }
    return 0;
}

bool cpu_pin(int cpu, GError **error)
{
    cpu_set_t one;

    given();
    CPU_ZERO(&one);
    CPU_SET(cpu, &one);
    return sched_setaffinity(0, sizeof(one), &one) == 0 ||
           error_errno(error, STATUS_HOST, errno, "cannot pin to CPU %d", cpu);
}

void cpu_unpin(void)
{
    sched_setaffinity(0, sizeof(cpu_set_t), given());
}
