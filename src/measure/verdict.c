#include "verdict.h"

#include <inttypes.h>
#include <math.h>

#include "common/memory.h"

#define RATE_TOLERANCE 0.001
#define LATE_NS_ALLOWED 50e3                   /* one interrupt at the very end of a short trial */
#define LAG_SHARE_MAX 0.1                      /* of the duration */
#define STEAL_NS_NOTICED (30 * MILLISECOND_NS) /* the kernel counts it in steps of 10 ms */
#define BEYOND_SHARE 0.8                       /* of the rate */
#define OVERLOAD_SHARE 0.01                    /* of the frames, lost at the DUT's rings */
#define STARVED_SHARE 0.05                     /* of the duration */
#define SATURATED_SHARE 0.9 /* of the time that the DUT's core must have worked */
#define NOTED_EXCESS_SHARE 0.01
#define CHANCE_SIGMAS 3
#define FULL_LINK_SHARE 0.99
#define POLICED_SHARE 0.05 /* of the frames, lost at the top and not at a light load */

static double share_of(const struct trial *trial, double frames)
{
    return frames / (double)trial->counts.sent;
}

static double cause_share(const struct trial *trial, enum cause cause)
{
    return share_of(trial, (double)trial->losses.counts[cause]);
}

static double ring_drops(const struct trial *trial)
{
    const struct losses *losses = &trial->losses;
    return (double)(losses->counts[CAUSE_DUT_RING_FULL] + losses->counts[CAUSE_DUT_EGRESS_FULL] +
                    (trial->hides_overflow ? losses->unexplained : 0));
}

static double overflow_share(const struct trial *trial)
{
    return share_of(trial, ring_drops(trial));
}

/* What a shaper dropped, and what only a queue or a token bucket let through. */
static double held_back(const struct trial *trial)
{
    return counts_excess(&trial->counts) +
           (trial->was_shaped ? (double)trial->losses.counts[CAUSE_QDISC] : 0);
}

int64_t trial_overflow(const struct trial *trial)
{
    return llround(ring_drops(trial) + held_back(trial));
}

bool trial_filled_ring(const struct trial *trial)
{
    return (double)trial->losses.not_admitted >=
           OVERLOAD_SHARE * (double)(trial->counts.sent + trial->counts.unrouted);
}

static double busy_share(const struct trial *trial)
{
    return trial->busy_ns / (double)trial->elapsed_ns;
}

static double stalled_share(const struct trial *trial)
{
    return (double)trial->stalled_ns / (double)trial->elapsed_ns;
}

void discount_polling(struct trial *trial)
{
    if (busy_share(trial) >= SATURATED_SHARE)
        trial->busy_ns = overflow_share(trial) >= OVERLOAD_SHARE
                             ? fmin(trial->busy_ns, (double)trial->elapsed_ns)
                             : NAN;
}

bool trial_was_preempted(const struct trial *trial)
{
    return trial->has_own_core && !trial->plan.burst_frames && !trial->cut_short &&
           overflow_share(trial) >= OVERLOAD_SHARE &&
           busy_share(trial) + stalled_share(trial) < SATURATED_SHARE;
}

/* The frames that overflowed are about as many as came while a hypervisor had the core. */
static bool steal_explains_overflow(const struct trial *trial)
{
    double overflow = overflow_share(trial);
    return trial->steal_ns >= STEAL_NS_NOTICED && overflow > 0 &&
           overflow * (double)trial->elapsed_ns < 1.5 * (double)trial->steal_ns &&
           overflow * (double)trial->elapsed_ns > 0.25 * (double)trial->steal_ns;
}

bool stream_fell_short(const struct stream_request *asked, const struct stream_report *sent,
                       bool cut_short)
{
    if (asked->rate_pps == 0)
        return false;
    double due_ns = (double)sent->sent / asked->rate_pps * 1e9;
    if (cut_short) /* it had no time to make up for a stall */
        return due_ns < BEYOND_SHARE * (double)sent->elapsed_ns;
    return (uint64_t)sent->sent < asked->frames ||
           (double)sent->elapsed_ns > due_ns * (1 + RATE_TOLERANCE) + LATE_NS_ALLOWED;
}

bool trial_is_beyond_tester(const struct trial *trial)
{
    return trial->shortfall.offered_pps <
           BEYOND_SHARE * trial->shortfall.asked_pps * (1 - stalled_share(trial));
}

bool trial_was_starved(const struct trial *trial)
{
    return (trial->plan.rate_pps == 0 || trial->loss_ratio >= OVERLOAD_SHARE) &&
           stalled_share(trial) > STARVED_SHARE;
}

char *trial_flaw(const struct trial *trial)
{
    const struct frame_counts *counts = &trial->counts;
    if (trial->link_lost)
        return format_text("a link of the tester went down during the trial; check its cable");
    if (trial->shortfall.asked_pps > 0)
        return format_text("the tester fell short: it offered %.0f of the %.0f pps asked for",
                           trial->shortfall.offered_pps, trial->shortfall.asked_pps);
    if ((double)trial->lag_ns > LAG_SHARE_MAX * (double)trial->plan.duration_ns)
        return format_text("the tester was stalled, and fell %.1f ms behind its schedule",
                           (double)trial->lag_ns / 1e6);
    if (trial->losses.counts[CAUSE_TESTER_UNSENT])
        return format_text("the tester's port took %" PRId64 " frames that never reached the link",
                           trial->losses.counts[CAUSE_TESTER_UNSENT]);
    int64_t own_drops = trial->losses.counts[CAUSE_TESTER_RING_FULL];
    if ((trial->plan.rate_pps > 0 || trial->plan.uneven) && own_drops &&
        2 * own_drops >= counts->lost)
        return format_text("the tester's own receive ring dropped %" PRId64 " of the %" PRId64
                           " lost frames",
                           own_drops, counts->lost);
    if (steal_explains_overflow(trial))
        return format_text(
            "the router's ring overflowed while a hypervisor took its core for %.0f ms",
            (double)trial->steal_ns / 1e6);
    if (trial_was_preempted(trial))
        return format_text("something else had the router's core: its ring overflowed though it "
                           "worked only %.0f%% of the time",
                           100 * busy_share(trial));
    if (trial->receives && counts->sent && !counts->received && !counts->corrupted &&
        2 * trial->losses.unexplained > counts->lost)
        return format_text("nothing came back, and no counter says where %" PRId64 " frames went%s",
                           trial->losses.unexplained,
                           trial->stray ? "; stray frames did arrive" : "");
    return NULL;
}

static double dropped_inside_share(const struct trial *trial)
{
    return trial->loss_ratio - overflow_share(trial) - cause_share(trial, CAUSE_TESTER_RING_FULL);
}

bool dut_may_be_policing(const struct trial *top)
{
    return top->counts.received && dropped_inside_share(top) > POLICED_SHARE;
}

bool dut_is_policing(const struct trial *top, const struct trial *light)
{
    /* A light trial has few frames, of which a filter may drop fewer by chance. */
    double share = dropped_inside_share(top);
    double chance = CHANCE_SIGMAS * sqrt(share * (1 - share) / (double)light->counts.sent);
    return share > dropped_inside_share(light) + fmax(POLICED_SHARE, chance);
}

bool dut_was_the_limit(const struct trial *top, const struct trial *light)
{
    if (!top->receives || top->link_lost ||
        cause_share(top, CAUSE_TESTER_RING_FULL) + cause_share(top, CAUSE_TESTER_UNSENT) >=
            OVERLOAD_SHARE)
        return false;
    if (top->counts.sent && !top->counts.received)
        return true;
    double filtered = light && light->hides_overflow ? overflow_share(light) : 0;
    if (overflow_share(top) - filtered >= OVERLOAD_SHARE)
        return !trial_was_preempted(top) && !trial_was_starved(top);
    return share_of(top, held_back(top)) >= OVERLOAD_SHARE ||
           (light && dut_is_policing(top, light));
}

const char *limit_name(const struct measurement *measurement, bool by_dut, double pps)
{
    return by_dut                                                       ? "dut"
           : pps >= FULL_LINK_SHARE * measurement_link_pps(measurement) ? "link"
                                                                        : "tester";
}

static char *whereabouts(const struct trial *trial)
{
    enum cause most = losses_largest(&trial->losses);
    if (trial->counts.corrupted > trial->losses.counts[most])
        return format_text("nothing came back intact: %" PRId64 " of %" PRId64
                           " frames were corrupted",
                           trial->counts.corrupted, trial->counts.sent);
    return format_text("nothing came back: %" PRId64 " of %" PRId64 " frames were dropped as %s",
                       trial->losses.counts[most], trial->counts.sent, cause_names[most]);
}

void judge(struct measurement *measurement, const struct trial *trial)
{
    AUTO_FREE char *flaw = trial_flaw(trial);
    if (flaw)
        measurement_spoil(measurement, flaw);
    else if (trial->receives && trial->counts.sent && !trial->counts.received && !measurement->note)
        measurement->note = whereabouts(trial);
    else if (trial->counts.retranslations > 0 && !measurement->note)
        measurement->note =
            format_text("a flow's translation changed %.0f times", trial->counts.retranslations);
    else if (trial->counts.next_hop_changes > 0 && !measurement->note)
        measurement->note = format_text("a flow moved to another next hop %.0f times",
                                        trial->counts.next_hop_changes);
    else if (share_of(trial, counts_excess(&trial->counts)) >= NOTED_EXCESS_SHARE &&
             overflow_share(trial) < OVERLOAD_SHARE && !measurement->note)
        measurement->note = format_text(
            "%.0f frames came back only thanks to a queue or a token bucket, and count as loss",
            counts_excess(&trial->counts));
}

void add_load_metrics(struct measurement *measurement, const struct trial *trial)
{
    judge(measurement, trial);
    measurement_add(measurement, trial_metrics(trial));
    const char *limit = limit_name(measurement, dut_was_the_limit(trial, NULL), trial->offered_pps);
    bool is_capped = trial->plan.rate_pps > 0 && strcmp(limit, "link") != 0;
    measurement_add(measurement, json_pack("{s:s?}", "limited_by", is_capped ? NULL : limit));
}
