/* Finds the campaigns at which a result moved to another level. docs/trend.md gives the method. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Of a false step in a history. It is under 5%, since real noise has longer tails than Student's.
 */
#define STEPS_RISK 0.03

enum { PROBE_TERMS = 2 };

/* Sums of the products of deviations, for a regression of a result on the machine's probes. */
struct moments {
    double xx[PROBE_TERMS][PROBE_TERMS], xy[PROBE_TERMS], yy, freedom;
};

/* One campaign's repeats, of a result on a scale where a difference is a share: its logarithm. */
struct level {
    double value;
    double expected[PROBE_TERMS]; /* what each probe should have added to that; or zeros */
    size_t repeats;
    struct moments within;
};

/* `expected` may be NULL, or else has a row for each value. */
struct level level_of(const double *values, const double (*expected)[PROBE_TERMS], size_t count);

struct level_step {
    size_t at;            /* the first level after it */
    double before, after; /* the means of the two stretches, as if the machine had stood still */
    double margin;        /* of their difference, for CONFIDENCE */
};

struct steps {
    struct level_step *items;
    size_t count;
    double *steadied;  /* each level's value, less what the machine is thought to have added */
    double noise;      /* the standard deviation of those within a stretch; NAN if unknown */
    double detectable; /* the least step in the middle of the history that would be found */
};

/* Steps smaller than `threshold` are left out. A history with none gets one with `risk` at most. */
struct steps steps_find(const struct level *levels, size_t count, double threshold, double risk);
void steps_free(struct steps *steps);
