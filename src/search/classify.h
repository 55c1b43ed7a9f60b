/* RFC 9971's load classification: what the trials at one load say about one goal. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct goal {
    double loss_ratio;   /* a trial that loses more than this is bad */
    int64_t trial_ns;    /* the final trial duration; anything less is a short trial */
    int64_t sum_ns;      /* the duration sum: this much time at one load always decides it */
    double exceed_ratio; /* the share of that time that may be bad at a lower bound */
    double width;        /* the largest (upper - lower) / upper at which a search may stop */
};

struct sample {
    int64_t duration_ns;
    double loss_ratio;
};

/* The time spent at one load, by kind of trial. Start from zero. */
struct tally {
    int64_t good_ns, bad_ns;
    int64_t short_good_ns, short_bad_ns;
};

enum bound { BOUND_UNDECIDED, BOUND_LOWER, BOUND_UPPER };

/* The most full-length trials that one load can need. */
static inline int64_t goal_trials(const struct goal *goal)
{
    return (goal->sum_ns - 1) / goal->trial_ns + 1;
}

bool goal_check(const struct goal *goal);

void tally_add(struct tally *tally, const struct goal *goal, struct sample sample);
enum bound tally_classify(const struct tally *tally, const struct goal *goal);

/* The loss ratio behind a load's conditional throughput: the worst among its best full-length
 * trials that fill the time which must be good, or 1 if there are too few. Sorts `samples`. */
double conditional_loss_ratio(const struct goal *goal, struct sample *samples, size_t count);
