/* How fast this machine is at the moment, by two probes that make no system call while they are
 * timed, so that no change of the kernel moves them. docs/compare.md says what they follow. */
#pragma once

#include "common/json.h"

enum speed_probe { PROBE_NOP, PROBE_ROUND_TRIP, SPEED_PROBES };

/* Empty when all zeros. */
struct host_speed {
    unsigned counts[SPEED_PROBES];
    double log_sums[SPEED_PROBES];
};

/* Adds a sample of the first two of a lab's CPUs, which should be idle. It takes under a
 * millisecond, and gives up on the round trip where other tasks keep the CPUs for 20 ms. */
void host_speed_sample(struct host_speed *speed, const int *cpus, size_t count);

/* A record's member "host", with each probe's geometric mean; NULL if there is no sample. */
json_t *host_speed_pack(const struct host_speed *speed);
