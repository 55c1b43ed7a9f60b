/* Decides which end of a regression a commit's repeats belong to. */
#pragma once

#include "results/stats/change.h"

enum side { SIDE_UNCLEAR, SIDE_GOOD, SIDE_BAD };

struct ends {
    struct series good, bad; /* not empty */
    const struct metric *metric;
    double threshold;
};

/* The end that the commit is nearer to, once its interval is clear of the point halfway between
 * them. When there will be no more repeats (`final`), a commit that is clearly worse than the good
 * end is bad wherever it lies, so that a regression in two equal halves leads to the first. */
enum side classify_commit(const struct ends *ends, const struct series *commit, bool final);
