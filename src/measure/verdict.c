#include "verdict.h"

#include <inttypes.h>
#include <math.h>

#include "common/memory.h"

#define RATE_TOLERANCE 0.001
#define LATE_NS_ALLOWED 50e3                    /* one interrupt at the very end of a short trial */
#define LAG_SHARE_MAX 0.1                       /* of the duration */
#define STOLEN_NS_NOTICED (30 * MILLISECOND_NS) /* the kernel counts it in steps of 10 ms */
#define BEYOND_SHARE 0.8                        /* of the rate */
#define OVERLOAD_SHARE 0.01                     /* of the frames, lost at the DUT's rings */
#define STARVED_SHARE 0.05                      /* of the duration */
#define SATURATED_SHARE 0.9 /* of the time that the DUT's core must have worked */
#define FULL_LINK_SHARE 0.99
#define POLICED_SHARE 0.05 /* of the frames, lost at the top and not at a light load */

static double share_of(const struct trial *trial, enum cause cause)
{
    return (double)trial->losses.counts[cause] / (double)trial->sent;
}

int64_t trial_overflow(const struct trial *trial)
{
    const struct losses *losses = &trial->losses;
    return losses->counts[CAUSE_DUT_RING_FULL] + losses->counts[CAUSE_DUT_EGRESS_FULL] +
           (trial->hides_overflow ? losses->unexplained : 0);
}

static double overflow_share(const struct trial *trial)
{
    return (double)trial_overflow(trial) / (double)trial->sent;
}

static double busy_share(const struct trial *trial)
{
    return trial->busy_ns / (double)trial->elapsed_ns;
}

static double stalled_share(const struct trial *trial)
{
    return (double)trial->stalled_ns / (double)trial->elapsed_ns;
}

bool trial_was_kept_waiting(const struct trial *trial)
{
    return trial->has_own_core && !trial->plan.burst_frames && !trial->cut_short &&
           overflow_share(trial) >= OVERLOAD_SHARE &&
           busy_share(trial) + stalled_share(trial) < SATURATED_SHARE;
}

/* The time that a hypervisor took is enough to explain an overflow that there would not have been.
 */
static bool was_robbed(const struct trial *trial)
{
    double overflow = overflow_share(trial);
    return trial->stolen_ns >= STOLEN_NS_NOTICED && overflow > 0 &&
           overflow * (double)trial->elapsed_ns < 1.5 * (double)trial->stolen_ns &&
           overflow * (double)trial->elapsed_ns > 0.25 * (double)trial->stolen_ns;
}

static bool fell_short(const struct trial *trial)
{
    if (!trial->planned_frames)
        return false;
    double frames = (double)(trial->sent + trial->unrouted);
    double due_ns = frames / trial->plan.rate_pps * 1e9;
    if (trial->cut_short) /* it had no time to make up for a stall */
        return trial->offered_pps < BEYOND_SHARE * trial->plan.rate_pps;
    return frames < (double)trial->planned_frames ||
           (double)trial->elapsed_ns > due_ns * (1 + RATE_TOLERANCE) + LATE_NS_ALLOWED;
}

bool trial_is_beyond_tester(const struct trial *trial)
{
    return trial->offered_pps < BEYOND_SHARE * trial->plan.rate_pps * (1 - stalled_share(trial));
}

bool trial_was_starved(const struct trial *trial)
{
    return !trial->planned_frames && stalled_share(trial) > STARVED_SHARE;
}

char *shortfall_text(double offered_pps, double asked_pps)
{
    return format_text("the tester fell short: it offered %.0f of the %.0f pps asked for",
                       offered_pps, asked_pps);
}

char *trial_flaw(const struct trial *trial)
{
    if (fell_short(trial))
        return shortfall_text(trial->offered_pps, trial->plan.rate_pps);
    if ((double)trial->lag_ns > LAG_SHARE_MAX * (double)trial->plan.duration_ns)
        return format_text("the tester was stalled, and fell %.1f ms behind its schedule",
                           (double)trial->lag_ns / 1e6);
    if (trial->losses.counts[CAUSE_TESTER_UNSENT])
        return format_text("the tester's port took %" PRId64 " frames that never reached the link",
                           trial->losses.counts[CAUSE_TESTER_UNSENT]);
    int64_t own_drops = trial->losses.counts[CAUSE_TESTER_RING_FULL];
    if ((trial->planned_frames || trial->plan.uneven) && own_drops && 2 * own_drops >= trial->lost)
        return format_text("the tester's own receive ring dropped %" PRId64 " of the %" PRId64
                           " lost frames",
                           own_drops, trial->lost);
    if (was_robbed(trial))
        return format_text(
            "the router's ring overflowed while a hypervisor took its core for %.0f ms",
            (double)trial->stolen_ns / 1e6);
    if (trial_was_kept_waiting(trial))
        return format_text("something else had the router's core: its ring overflowed though it "
                           "worked only %.0f%% of the time",
                           100 * busy_share(trial));
    if (trial->receives && trial->sent && !trial->received && !trial->corrupted &&
        2 * trial->losses.unexplained > trial->lost)
        return format_text("nothing came back, and no counter says where %" PRId64 " frames went%s",
                           trial->losses.unexplained,
                           trial->stray ? "; stray frames did arrive" : "");
    return NULL;
}

static double dropped_inside_share(const struct trial *trial)
{
    return trial->loss_ratio - overflow_share(trial) - share_of(trial, CAUSE_TESTER_RING_FULL);
}

bool dut_was_the_limit(const struct trial *top, const struct trial *light)
{
    if (!top->receives || share_of(top, CAUSE_TESTER_RING_FULL) >= OVERLOAD_SHARE)
        return false;
    if (top->sent && !top->received)
        return true;
    double filtered = light && light->hides_overflow ? overflow_share(light) : 0;
    if (overflow_share(top) - filtered >= OVERLOAD_SHARE)
        return !trial_was_kept_waiting(top) && !trial_was_starved(top);
    return light && dropped_inside_share(top) > dropped_inside_share(light) + POLICED_SHARE;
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
    if (trial->corrupted > trial->losses.counts[most])
        return format_text("nothing came back intact: %" PRId64 " of %" PRId64
                           " frames were altered",
                           trial->corrupted, trial->sent);
    return format_text("nothing came back: %" PRId64 " of %" PRId64 " frames were dropped as %s",
                       trial->losses.counts[most], trial->sent, cause_names[most]);
}

void judge(struct measurement *measurement, const struct trial *trial)
{
    AUTO_FREE char *flaw = trial_flaw(trial);
    if (flaw)
        measurement_spoil(measurement, flaw);
    else if (trial->receives && trial->sent && !trial->received && !measurement->note)
        measurement->note = whereabouts(trial);
}

void add_load_metrics(struct measurement *measurement, const struct trial *trial)
{
    judge(measurement, trial);
    measurement_add(measurement, trial_metrics(trial));
    const char *limit = limit_name(measurement, dut_was_the_limit(trial, NULL), trial->offered_pps);
    bool is_capped = trial->plan.rate_pps > 0 && strcmp(limit, "link") != 0;
    measurement_add(measurement, json_pack("{s:s?}", "limited_by", is_capped ? NULL : limit));
}
