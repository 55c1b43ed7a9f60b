/* Placing threads on CPUs. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

/* Pins a thread (0 for the caller) and puts it ahead of ordinary tasks, as a softirq would be. */
bool cpu_dedicate(pid_t thread, int cpu);
