/* Keeps other tasks from disturbing a thread that is being measured, or that measures. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

/* Puts a thread (0 for the caller) as far ahead of other tasks as the fair scheduler allows; a
 * real-time one would be throttled for 50 ms at a stretch. Without root it does nothing. */
void cpu_favor(pid_t thread);

/* Pins it too. */
bool cpu_dedicate(pid_t thread, int cpu);
