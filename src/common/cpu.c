#include "cpu.h"

#include <fcntl.h>
#include <stdint.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "memory.h"

#define HIGHEST_NICE (-20)
#define SHORTEST_SLICE_NS 100000 /* from Linux 6.12, a short slice lets a waking thread preempt */

/* Where sessions are scheduled as groups, only the group's nice value counts. Where they are not,
 * the file is absent; that must not replace the message of a failure on its way out. */
static void set_session_nice(int nice)
{
    AUTO_CLOSE int file = open("/proc/self/autogroup", O_WRONLY | O_CLOEXEC);
    if (file >= 0)
        dprintf(file, "%d", nice);
}

void cpu_favor(pid_t thread)
{
    struct { /* the kernel's sched_attr, which glibc declares only from 2.41 */
        uint32_t size, policy;
        uint64_t flags;
        int32_t nice;
        uint32_t priority;
        uint64_t runtime_ns, deadline_ns, period_ns;
    } attributes = {sizeof attributes, SCHED_OTHER, .nice = HIGHEST_NICE,
                    .runtime_ns = thread ? SHORTEST_SLICE_NS : 0};
    syscall(SYS_sched_setattr, thread, &attributes, 0);
    if (!thread)
        set_session_nice(HIGHEST_NICE);
}

bool cpu_pin(pid_t thread, int cpu)
{
    cpu_set_t set;
    CPU_ZERO(&set);
    CPU_SET(cpu, &set);
    return sched_setaffinity(thread, sizeof set, &set) == 0 ||
           fail("cannot give CPU %d to a thread: %m", cpu);
}

bool cpu_dedicate(pid_t thread, int cpu)
{
    cpu_favor(thread);
    return cpu_pin(thread, cpu);
}

struct cpu_standing cpu_standing(void)
{
    struct cpu_standing standing = {.nice = getpriority(PRIO_PROCESS, 0)};
    sched_getaffinity(0, sizeof standing.cpus, &standing.cpus);
    return standing;
}

void cpu_restore(const struct cpu_standing *standing)
{
    setpriority(PRIO_PROCESS, 0, standing->nice);
    sched_setaffinity(0, sizeof standing->cpus, &standing->cpus);
    set_session_nice(0); /* as every new session has it */
}
