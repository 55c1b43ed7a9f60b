/* Names what gave way under a flood. */
#pragma once

#include "health.h"
#include "loss.h"

/* Shares run from 0 to 1, and a value is NaN where it was not measured. */
struct flood_findings {
    double survival_before, survival;  /* of the valid frames, before the flood and during it */
    double valid_before, valid_frames; /* how many were sent then */
    double offered;                    /* frames of both streams, during the flood */
    double recovery_ms;
    struct losses losses; /* of both streams */
    double neighbor_refusals;
    struct route_cache route_cache;
    struct health health; /* during the flood */
    double eviction_ns;   /* the CPU time that a packet took more once conntrack was evicting */
};

/* "route_cache", "conntrack", "neighbor_table", "cpu", "userland", a cause of loss, "unknown", or
 * NULL. */
const char *flood_gave_way(const struct flood_findings *findings);
/* One sentence, which the caller frees. */
char *flood_verdict(const struct flood_findings *findings);
