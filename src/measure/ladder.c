#include "ladder.h"

#include <math.h>
#include <stdbool.h>

#define KEPT_UP 0.99 /* the share handled at a load that is not an overload */
#define GAIN 1.03    /* less than this over the best so far is noise */
#define CLOSE 1.05   /* the ratio of two loads that need nothing between them */
#define DEEPEST_COLLAPSE 0.01

static bool overloads(struct rung rung)
{
    return rung.handled_pps < KEPT_UP * rung.offered_pps;
}

double ladder_next(const struct rung *rungs, unsigned count)
{
    if (!overloads(rungs[0]) || count >= LADDER_RUNGS_MAX)
        return 0;
    double overload_pps = INFINITY, best_pps = 0, best_before_pps = 0;
    for (unsigned i = 0; i < count; i++) {
        best_before_pps = best_pps;
        best_pps = fmax(best_pps, rungs[i].handled_pps);
        if (overloads(rungs[i]))
            overload_pps = fmin(overload_pps, rungs[i].offered_pps);
    }
    /* Less load brought no more through: the curve is flat, and its height is the answer. */
    struct rung last = rungs[count - 1];
    bool flat = count > 1 && overloads(last) && last.handled_pps < GAIN * best_before_pps &&
                last.handled_pps > DEEPEST_COLLAPSE * overload_pps &&
                GAIN * rungs[0].handled_pps > best_pps;
    if (flat || overload_pps < CLOSE * best_pps)
        return 0;
    return sqrt(fmax(best_pps, DEEPEST_COLLAPSE * overload_pps) * overload_pps);
}
