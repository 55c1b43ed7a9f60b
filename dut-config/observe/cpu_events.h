/* The CPU's own counters. They only count, so they interrupt nothing. */
#pragma once

#include "common/json.h"

/* Adds those of "cpu.cycles", "cpu.instructions" and "cpu.cache_misses" that the CPU has, for
 * `threads` as in cpu_clock_busy_ns(). They start at the first call. For tests on a CPU with none,
 * `software` puts the CPU clock, context switches and page faults in their places. */
void cpu_events_read(json_t *counters, const json_t *threads, bool software);
