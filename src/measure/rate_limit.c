#include "rate_limit.h"

#include "sustained.h"

#define SAME_LOAD 1.05
#define HELD_BACK_SHARE 0.005 /* of the frames forwarded */
/* A CPU's speed also changes within a trial, so beside an overflowing ring the signs must be plain.
 */
#define PLAIN_SURGE 2
#define PLAIN_HELD_BACK_SHARE 0.2

static bool shows_limit(const struct trial *trial)
{
    const int64_t *drops = trial->losses.counts;
    const struct frame_counts *counts = &trial->counts;
    bool overflowed = (double)trial->losses.not_admitted > HELD_BACK_SHARE * (double)counts->sent;
    double held_back =
        (double)(drops[CAUSE_NETFILTER] + drops[CAUSE_FAST_PATH] + drops[CAUSE_QDISC]) +
        (trial->was_shaped ? counts_excess(counts) : 0);
    bool had_bucket = overflowed ? trial->surge >= PLAIN_SURGE : trial->surge > 1;
    return (had_bucket || (trial->was_shaped && counts_excess(counts) > 0)) &&
           counts->sustained > 0 &&
           held_back > (overflowed ? PLAIN_HELD_BACK_SHARE : HELD_BACK_SHARE) * counts->sustained;
}

struct rate_limit rate_limit_of(const struct trial *trial)
{
    return (struct rate_limit){trial->offered_pps,
                               trial->counts.plateau / (double)trial->elapsed_ns * 1e9};
}

void rate_limit_apply(struct rate_limit *limit, struct trial *trial)
{
    if (shows_limit(trial)) {
        if (SAME_LOAD * trial->offered_pps >= limit->offered_pps)
            *limit = rate_limit_of(trial);
    } else if (limit->forwarded_pps > 0 && trial->offered_pps <= SAME_LOAD * limit->offered_pps) {
        trial->counts.sustained = frames_limited(
            trial->counts.sustained, limit->forwarded_pps * (double)trial->elapsed_ns / 1e9);
        trial_derive(trial);
    }
}
