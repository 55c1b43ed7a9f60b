/* Turns a difference into a change that people can read, and a verdict. */
#pragma once

#include "catalog.h"
#include "difference.h"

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

/* Intervals are NAN if a side has one repeat, and stay within what is possible. */
struct change {
    double before, after;  /* the means */
    double share;          /* after / before - 1 */
    double low, high;      /* its interval */
    struct estimate added; /* after - before */
    bool proven;           /* the interval excludes zero, whatever the threshold */
    enum verdict verdict;
    bool needs_narrower_search; /* it is noisy, and the brackets alone would keep it so */
    unsigned repeats_needed;    /* on each side, if noisy; 0 if more than REPEATS_WORTH_TRYING */
};

/* One with nothing to compare. */
struct change change_unknown(void);
struct change change_judge(struct difference difference, const struct metric *metric,
                           struct criteria criteria);
