#include "classify.h"

#include <math.h>

static struct change judge(const struct ends *ends, const struct series *from,
                           const struct series *to)
{
    return change_judge(difference_of(from, to, 1), ends->metric,
                        (struct criteria){ends->threshold, 1});
}

/* Seen from one end, whether the commit has clearly gone more than half of the way to the other.
 * Taking the interval from the far end lets that end's own noise count against the verdict. */
static bool is_past_halfway(const struct ends *ends, const struct series *from,
                            const struct series *to, const struct series *commit)
{
    struct change whole = judge(ends, from, to), part = judge(ends, from, commit);
    if (whole.before == 0) /* as for a loss ratio; there is no share of zero */
        return !isnan(part.low) && part.low > 0 && part.after > whole.after / 2;
    double halfway = whole.after > 0 ? sqrt(1 + whole.share) - 1 : whole.share / 2;
    return whole.share > 0 ? part.low > halfway : part.high < halfway;
}

enum side classify_commit(const struct ends *ends, const struct series *commit, bool final)
{
    bool bad = is_past_halfway(ends, &ends->good, &ends->bad, commit);
    bool good = is_past_halfway(ends, &ends->bad, &ends->good, commit);
    if (good != bad)
        return good ? SIDE_GOOD : SIDE_BAD;
    return final && judge(ends, &ends->good, commit).verdict == VERDICT_WORSE ? SIDE_BAD
                                                                              : SIDE_UNCLEAR;
}
