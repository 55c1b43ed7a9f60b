#include "timing.h"

#include <math.h>

#include "common/clock.h"

enum {
    SCOUT_SPEEDUP = 20,       /* a scouting trial is this many times shorter than a final one */
    SCOUT_LEAST_SPEEDUP = 10, /* below this, scouting costs more than it saves */
    SCOUT_TRIALS = 3,         /* the majority of these decides a load */
    SCOUT_FINENESS = 4,       /* its width is this many times narrower */
};
static const int64_t SCOUT_MIN_NS = 20 * MILLISECOND_NS, SCOUT_MAX_NS = SECOND_NS;
static const double MOST_STRETCH = 1.1;

bool scouting_goal(struct goal goal, struct goal *scouting)
{
    int64_t trial_ns = goal.trial_ns / SCOUT_SPEEDUP;
    trial_ns = trial_ns < SCOUT_MIN_NS ? SCOUT_MIN_NS : trial_ns;
    trial_ns = trial_ns > SCOUT_MAX_NS ? SCOUT_MAX_NS : trial_ns;
    *scouting = (struct goal){
        .loss_ratio = goal.loss_ratio,
        .trial_ns = trial_ns,
        .sum_ns = SCOUT_TRIALS * trial_ns,
        .exceed_ratio = 0.5,
        .width = 1 - pow(1 - goal.width, 1.0 / SCOUT_FINENESS),
    };
    return trial_ns * SCOUT_LEAST_SPEEDUP <= goal.trial_ns;
}

/* A lower bound needs a set amount of good time, and whole trials overshoot it: 11 s for CSIT's
 * 10.5 s. RFC 9971 allows longer trials, so ten of 1.051 s prove the same. The extra millisecond
 * lets ten bad ones make an upper bound too. */
struct goal stretched_goal(struct goal goal)
{
    double good_ns = (double)goal.sum_ns * (1 - goal.exceed_ratio);
    double plain_ns = (double)goal.trial_ns;
    double trials = floor(good_ns / plain_ns);
    if (trials < 1)
        return goal;
    double stretched_ns = (floor(good_ns / trials / MILLISECOND_NS) + 1) * MILLISECOND_NS;
    bool saves = trials * stretched_ns < ceil(good_ns / plain_ns - 1e-9) * plain_ns;
    if (saves && stretched_ns <= plain_ns * MOST_STRETCH)
        goal.trial_ns = (int64_t)stretched_ns;
    return goal;
}
