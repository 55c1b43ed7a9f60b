/* Statistics of durations that a coarse clock measured. Each reading stands for a span of one clock
 * step around it, so that a quantile moves smoothly and does not jump from step to step. */
#pragma once

#include "common/json.h"

struct reading {
    double ns, count;
};

struct timings {
    struct reading *readings; /* ascending */
    size_t count;
    double total;
    double step_ns;
};

/* From [[nanoseconds, count], ...] in ascending order. Free `readings` afterwards. */
struct timings timings_read(const json_t *pairs);
/* Adds the readings of `more`. */
void timings_merge(struct timings *timings, const struct timings *more);
void timings_free(struct timings *timings);

/* The clock's step, as the gaps between the common readings show it. At least 1. */
double timings_step(const struct timings *timings);

/* How many took no longer than `ns`. */
double timings_below(const struct timings *timings, double ns);
double timings_quantile(const struct timings *timings, double share);
/* The median absolute deviation. */
double timings_mad(const struct timings *timings);
