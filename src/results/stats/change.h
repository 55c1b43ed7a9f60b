/* Decides from two sets of repeats whether a metric changed. docs/compare.md gives the method. */
#pragma once

#include <stdbool.h>

#include "estimate.h"

enum verdict {
    VERDICT_UNKNOWN, /* nothing to compare */
    VERDICT_NOISY,
    VERDICT_SAME,
    VERDICT_BETTER,
    VERDICT_WORSE,
};

enum { REPEATS_WORTH_TRYING = 1000 };

struct criteria {
    double threshold;   /* the share of the baseline below which a change does not matter */
    size_t comparisons; /* how many share the risk of a false verdict */
};

struct change {
    double before, after; /* the means */
    double share;         /* after / before - 1 */
    double low, high;     /* its interval; NAN if a side has one repeat */
    enum verdict verdict;
    unsigned repeats_needed; /* on each side, if noisy; 0 if more than REPEATS_WORTH_TRYING */
};

/* Neither side may be empty. */
struct change change_judge(const struct samples *before, const struct samples *after,
                           bool higher_is_better, struct criteria criteria);
