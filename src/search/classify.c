#include "classify.h"

#include <math.h>
#include <stdlib.h>

#include "common/fail.h"

enum { MOST_TRIALS_AT_A_LOAD = 1000 };
static const double LEAST_WIDTH = 1e-5;

bool goal_check(const struct goal *goal)
{
    if (!(goal->loss_ratio >= 0 && goal->loss_ratio < 1))
        return fail("a loss goal of %g%% is not from 0 to below 100%%", goal->loss_ratio * 100);
    if (!(goal->exceed_ratio >= 0 && goal->exceed_ratio < 1))
        return fail("an exceed ratio of %g is not from 0 to below 1", goal->exceed_ratio);
    if (!(goal->width >= LEAST_WIDTH && goal->width < 1))
        return fail("a width of %g%% is not from %g%% to below 100%%", goal->width * 100,
                    LEAST_WIDTH * 100);
    if (goal->trial_ns <= 0 || goal->sum_ns <= 0)
        return fail("the trial duration and the duration sum must be above zero");
    if (goal_trials(goal) > MOST_TRIALS_AT_A_LOAD)
        return fail("a duration sum of %g s is more than %d trials of %g s; use longer trials",
                    (double)goal->sum_ns / 1e9, MOST_TRIALS_AT_A_LOAD,
                    (double)goal->trial_ns / 1e9);
    return true;
}

void tally_add(struct tally *tally, const struct goal *goal, struct sample sample)
{
    bool bad = sample.loss_ratio > goal->loss_ratio;
    if (sample.duration_ns >= goal->trial_ns)
        *(bad ? &tally->bad_ns : &tally->good_ns) += sample.duration_ns;
    else
        *(bad ? &tally->short_bad_ns : &tally->short_good_ns) += sample.duration_ns;
}

/* The time that may be bad out of `measured_ns`, or out of the duration sum if that is more.
 * Whole nanoseconds, so that rounding never decides a tie such as 3 bad trials of 10 at 0.3. */
static int64_t tolerated_ns(const struct goal *goal, int64_t measured_ns, int64_t *whole_ns)
{
    *whole_ns = measured_ns > goal->sum_ns ? measured_ns : goal->sum_ns;
    return llround((double)*whole_ns * goal->exceed_ratio);
}

enum bound tally_classify(const struct tally *tally, const struct goal *goal)
{
    /* Good short trials prove nothing, but they excuse their share of the bad short ones. */
    double excused_ns =
        (double)tally->short_good_ns * goal->exceed_ratio / (1 - goal->exceed_ratio);
    int64_t bad_ns = tally->bad_ns + llround(fmax(0, (double)tally->short_bad_ns - excused_ns));
    int64_t whole_ns;
    int64_t limit_ns = tolerated_ns(goal, tally->good_ns + bad_ns, &whole_ns);

    if (bad_ns > limit_ns) /* even if all the missing trials were good */
        return BOUND_UPPER;
    if (tally->good_ns && whole_ns - tally->good_ns <= limit_ns) /* even if they were all bad */
        return BOUND_LOWER;
    return BOUND_UNDECIDED;
}

static int by_loss(const void *left, const void *right)
{
    const struct sample *a = left, *b = right;
    return (a->loss_ratio > b->loss_ratio) - (a->loss_ratio < b->loss_ratio);
}

double conditional_loss_ratio(const struct goal *goal, struct sample *samples, size_t count)
{
    struct tally tally = {0};
    for (size_t i = 0; i < count; i++)
        tally_add(&tally, goal, samples[i]);
    int64_t missing_ns;
    int64_t limit_ns = tolerated_ns(goal, tally.good_ns + tally.bad_ns, &missing_ns);

    qsort(samples, count, sizeof *samples, by_loss);
    for (size_t i = 0; i < count; i++) {
        if (samples[i].duration_ns < goal->trial_ns)
            continue;
        missing_ns -= samples[i].duration_ns;
        if (missing_ns <= limit_ns)
            return samples[i].loss_ratio;
    }
    return 1;
}
