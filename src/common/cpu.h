/* Keeps other tasks from disturbing a thread that is being measured, or that measures. */
#pragma once

#include <sched.h>
#include <stdbool.h>
#include <sys/types.h>

/* Puts a thread (0 for the caller) as far ahead of other tasks as the fair scheduler allows; a
 * real-time one would be throttled for 50 ms at a stretch. Without root it does nothing. */
void cpu_favor(pid_t thread);

/* Keeps it on one CPU. */
bool cpu_pin(pid_t thread, int cpu);
/* Both of these. */
bool cpu_dedicate(pid_t thread, int cpu);

/* How the calling thread is scheduled. Threads inherit that, and favoring one favors its whole
 * session, so an agent that goes on to other measurements puts it back. */
struct cpu_standing {
    cpu_set_t cpus;
    int nice;
};

struct cpu_standing cpu_standing(void);
void cpu_restore(const struct cpu_standing *standing);
