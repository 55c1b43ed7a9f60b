/* The one estimate behind every comparison: a difference of means, and how well it is known.
 * docs/compare.md gives the method. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "estimate.h"

/* A cell's repeats. */
struct series {
    struct samples samples;
    /* For each sample, a number that it shares with those that it took turns with. NULL if the
     * samples are independent of all others. */
    uint64_t *groups;
    double slice_variance; /* what slices alone add to the mean of the logarithms, or 0 */
    double bracket;        /* of a search: the truth is up to this share above a sample */
    bool is_rate;
    bool is_adaptive; /* how many repeats were taken depended on their spread */
};
void series_free(struct series *series);

/* In logarithms if all samples are positive, since noise grows with the value. */
struct difference {
    bool logarithmic;
    double before, after; /* the means */
    double variance;      /* of after - before; NAN if a side has one repeat */
    double freedom;       /* the degrees of freedom of that variance */
    double below, above;  /* how far brackets extend the interval */
    double drift;         /* the part of after - before that is put down to the machine */
    size_t repeats;       /* of the side with the fewest */
};

/* The average over `count` pairs, of which no two have a series in common. None may be empty. */
struct difference difference_of(const struct series *before, const struct series *after,
                                size_t count);
/* Half of the interval, less the brackets, such that `comparisons` of them all hold with
 * CONFIDENCE (Bonferroni). */
double difference_margin(const struct difference *difference, size_t comparisons);
