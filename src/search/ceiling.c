#include "ceiling.h"

#include <math.h>

/* Well below a rate that the tester has shown, a shortfall is more likely noise than a limit. */
static const double WELL_BELOW = 0.9;
enum { SHORTFALLS_NEAR_THE_TOP = 2, SHORTFALLS_WELL_BELOW = 6 };

/* The margin below the rate reached doubles each time, since a tester whose receive side is
 * the limit reaches every rate that it is asked for. */
static const double FIRST_MARGIN = 0.01, LAST_MARGIN = 0.5;

static void forget_shortfalls(struct ceiling *ceiling)
{
    ceiling->shortfalls = 0;
    ceiling->reached_pps = 0;
}

void ceiling_held(struct ceiling *ceiling, double load_pps)
{
    ceiling->proven_pps = fmax(ceiling->proven_pps, load_pps);
    forget_shortfalls(ceiling);
}

void ceiling_missed(struct ceiling *ceiling, double load_pps, double offered_pps)
{
    bool well_below = load_pps < ceiling->proven_pps * WELL_BELOW;
    ceiling->reached_pps = fmax(ceiling->reached_pps, fmin(offered_pps, load_pps));
    if (++ceiling->shortfalls < (well_below ? SHORTFALLS_WELL_BELOW : SHORTFALLS_NEAR_THE_TOP))
        return;

    /* A short run of shortfalls takes the ceiling only as far as where a long one is needed. */
    double able_pps = ceiling->reached_pps;
    if (!well_below)
        able_pps = fmax(able_pps, fmin(load_pps, ceiling->proven_pps) * WELL_BELOW);
    double margin = fmin(FIRST_MARGIN * exp2(ceiling->lowerings++), LAST_MARGIN);
    ceiling->pps = fmax(ceiling->min_pps, able_pps * (1 - margin));
    ceiling->exhausted = load_pps <= ceiling->min_pps;
    forget_shortfalls(ceiling);
}
