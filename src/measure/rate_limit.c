#include "rate_limit.h"

#include <math.h>

#include "sustained.h"

#define SAME_LOAD 1.05
#define OTHER_WAY_SHARE 0.05
#define HELD_BACK_SHARE 0.005 /* of the frames forwarded */
/* A CPU's speed also changes within a trial, so beside an overflowing ring the signs must be plain.
 */
#define PLAIN_SURGE 2
#define PLAIN_HELD_BACK_SHARE 0.2

static double held_back(const struct trial *trial, const struct frame_counts *counts,
                        const struct losses *losses)
{
    const int64_t *drops = losses->counts;
    return (double)(drops[CAUSE_NETFILTER] + drops[CAUSE_FAST_PATH] + drops[CAUSE_QDISC]) +
           (trial->was_shaped ? counts_excess(counts) : 0);
}

static bool shows_limit(const struct trial *trial)
{
    const struct frame_counts *counts = &trial->counts;
    bool overflowed = (double)trial->losses.not_admitted > HELD_BACK_SHARE * (double)counts->sent;
    bool had_bucket = overflowed ? trial->surge >= PLAIN_SURGE : trial->surge > 1;
    return (had_bucket || (trial->was_shaped && counts_excess(counts) > 0)) &&
           counts->sustained > 0 &&
           held_back(trial, counts, &trial->losses) >
               (overflowed ? PLAIN_HELD_BACK_SHARE : HELD_BACK_SHARE) * counts->sustained;
}

struct rate_limit rate_limit_of(const struct trial *trial)
{
    const struct part *parts = trial->parts;
    double there = held_back(trial, &parts[0].counts, &parts[0].losses);
    double back = held_back(trial, &parts[1].counts, &parts[1].losses);
    struct rate_limit limit = {
        .offered_pps = trial->offered_pps,
        .is_one_way = trial->parts_kind == PARTS_DIRECTIONS &&
                      fmin(there, back) < OTHER_WAY_SHARE * fmax(there, back),
        .is_way_back = back > there,
    };
    const struct frame_counts *counts =
        limit.is_one_way ? &parts[limit.is_way_back].counts : &trial->counts;
    limit.forwarded_pps = counts->plateau / (double)trial->elapsed_ns * 1e9;
    return limit;
}

static void hold_to(const struct rate_limit *limit, struct trial *trial)
{
    struct frame_counts *counts =
        limit->is_one_way ? &trial->parts[limit->is_way_back].counts : &trial->counts;
    counts->sustained =
        frames_limited(counts->sustained, limit->forwarded_pps * (double)trial->elapsed_ns / 1e9);
    if (limit->is_one_way)
        trial->counts.sustained =
            trial->parts[0].counts.sustained + trial->parts[1].counts.sustained;
    trial_derive(trial);
}

void rate_limit_apply(struct rate_limit *limit, struct trial *trial)
{
    if (shows_limit(trial) && trial->offered_pps > SAME_LOAD * limit->offered_pps)
        *limit = rate_limit_of(trial);
    else if (limit->forwarded_pps > 0 && trial->offered_pps <= SAME_LOAD * limit->offered_pps &&
             !shows_limit(trial))
        hold_to(limit, trial);
}
