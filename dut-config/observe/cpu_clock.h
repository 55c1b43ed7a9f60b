/* The time that the router's CPUs have worked. `threads` lists those that do all its forwarding,
 * where some do; the scheduler times them exactly. Otherwise all time that was not idle counts. */
#pragma once

#include "common/json.h"

/* In nanoseconds, from some time in the past. */
int64_t cpu_clock_busy_ns(const json_t *threads);

/* [{"idle_ns", "softirq_ns"}] for each core. Those threads are one core, and its softirq. */
json_t *cpu_clock_cores(const json_t *threads);
