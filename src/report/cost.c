#include "cost.h"

#include <math.h>

#include "results/store/members.h"

static bool has_set_load(const struct result *cell)
{
    return !result_view(cell)->finds_limit && !member_is(cell->params, "rate", "max");
}

double finding_cost(const struct finding *finding, double share)
{
    enum unit unit = finding->metric->unit;
    double before = finding->change.before;
    if (finding->before_is_bound || finding->after_is_bound)
        return NAN;
    if (unit == UNIT_PACKET_NS || unit == UNIT_WORK)
        return before * share;
    if (isnan(finding->packet_ns) || has_set_load(finding->pair.before) || share <= -1)
        return NAN;
    return 1e9 / (before * (1 + share)) - 1e9 / before;
}
