#include "cpu.h"

#include <sched.h>
#include <sys/resource.h>

#include "common/fail.h"

bool cpu_dedicate(pid_t thread, int cpu)
{
    cpu_set_t set;
    CPU_ZERO(&set);
    CPU_SET(cpu, &set);
    return (sched_setaffinity(thread, sizeof set, &set) == 0 &&
            setpriority(PRIO_PROCESS, (id_t)thread, -20) == 0) ||
           fail("cannot give CPU %d to a thread: %m", cpu);
}
