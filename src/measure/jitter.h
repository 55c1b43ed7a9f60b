/* A trial's delay variation, and what the tester's NICs timed. */
#pragma once

#include "trial.h"

/* `jitter_ns`; and with probes `hardware_latency_ns`, `hardware_jitter_ns` and `probes`. */
json_t *trial_timings(const struct trial *trial);
/* Null without a timed probe. */
json_t *trial_hardware_latency(const struct trial *trial);

/* Says where timestamps=hardware gave no latency, or not that of the load's way. */
void note_timestamps(struct measurement *measurement);
