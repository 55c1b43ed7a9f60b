#include "cpu.h"

#include <sched.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "file.h"

#define HIGHEST_NICE (-20)
#define SHORTEST_SLICE_NS 100000 /* from Linux 6.12, a short slice lets a waking thread preempt */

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
    if (!thread) /* where sessions are scheduled as groups, only the group's nice value counts */
        file_write_text("-20", "/proc/self/autogroup");
}

bool cpu_dedicate(pid_t thread, int cpu)
{
    cpu_set_t set;
    CPU_ZERO(&set);
    CPU_SET(cpu, &set);
    cpu_favor(thread);
    return sched_setaffinity(thread, sizeof set, &set) == 0 ||
           fail("cannot give CPU %d to a thread: %m", cpu);
}
