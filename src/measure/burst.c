/* measure=burst: RFC 9004's longest back-to-back burst without loss, and the buffer it implies. */
#include <math.h>
#include <sys/param.h>

#include "run_trial.h"
#include "search/burst.h"
#include "slices.h"
#include "verdict.h"

#define SLOW_BURST_SHARE 0.8 /* of the tester's full speed; a slower burst was not back to back */
#define OUTRUNS 2
#define FILLS_LINK_SHARE 0.95 /* a tester that holds this much for long can fill it for a burst */
#define GAP_SHARE_MAX 0.01    /* of such a burst's time, */
#define GAP_NS_MAX 10e3       /* and this much more for cold caches */
enum { GAP_TRIES = 4 };
enum { TIMED_BURST_FRAMES = 256 }; /* a shorter one is over too soon for its rate to be known */

/* Refused frames inflate the tester's full speed, so then a burst need only outrun the DUT. */
static double back_to_back_pps(const struct trial *top)
{
    return top->was_refused ? OUTRUNS * top->forwarded_pps : SLOW_BURST_SHARE * top->offered_pps;
}

static bool was_slow(const struct trial *trial, const struct trial *top, double link_pps)
{
    double frames = (double)trial->plan.burst_frames;
    if (top->offered_pps >= FILLS_LINK_SHARE * link_pps)
        return (double)trial->elapsed_ns >
               burst_implied_ns(frames, link_pps) * (1 + GAP_SHARE_MAX) + GAP_NS_MAX;
    return frames >= TIMED_BURST_FRAMES && trial->offered_pps < back_to_back_pps(top);
}

static enum burst_outcome outcome_of(const struct trial *trial, const struct trial *top,
                                     double link_pps)
{
    if (trial->losses.counts[CAUSE_TESTER_RING_FULL] || trial->losses.counts[CAUSE_TESTER_UNSENT] ||
        trial->link_lost)
        return BURST_TESTER_SHORT;
    if (counts_unforwarded(&trial->counts) > 0)
        return BURST_LOST;
    bool whole =
        (uint64_t)(trial->counts.sent + trial->counts.unrouted) == trial->plan.burst_frames;
    return whole && !was_slow(trial, top, link_pps) ? BURST_PASSED : BURST_TESTER_SHORT;
}

static bool run(struct measurement *measurement)
{
    const struct cell *cell = measurement->cell;
    struct trial_plan plan = {.duration_ns = cell->duration_ns};
    struct trial top, trial;
    if (!trial_warm_up(measurement, 0) || !trial_run_steady(measurement, plan, &top))
        return false;
    struct burst_search search = {.max_frames =
                                      (uint64_t)MAX(1, top.counts.sent + top.counts.unrouted),
                                  .width = cell->width};
    json_auto_t *trials = json_pack("[o]", trial_summary(&top));
    double burst_pps = top.offered_pps, link_pps = measurement_link_pps(measurement);
    /* In a burst the DUT is seldom disturbed, and never short of frames. */
    double handled_pps = top.offered_pps * top.counts.plateau / (double)top.counts.sent;
    double held_frames = NAN;
    bool fills_link = top.offered_pps >= FILLS_LINK_SHARE * link_pps;
    unsigned gaps = 0;
    plan.duration_ns = 2 * cell->duration_ns; /* only a bound; the count ends each burst */
    while ((plan.burst_frames = burst_next(&search))) {
        if (!trial_await_turn(measurement, 0) || !trial_run(measurement, plan, &trial))
            return false;
        enum burst_outcome outcome = outcome_of(&trial, &top, link_pps);
        if (outcome == BURST_PASSED && plan.burst_frames >= TIMED_BURST_FRAMES)
            burst_pps = trial.offered_pps;
        if (outcome == BURST_PASSED)
            held_frames = fmax(held_frames,
                               burst_buffer_ns((double)plan.burst_frames, burst_pps, handled_pps) *
                                   burst_pps / 1e9);
        /* One interrupt leaves a gap on a full link, and another try costs little. */
        bool is_retried = fills_link && outcome == BURST_TESTER_SHORT && ++gaps % GAP_TRIES;
        if (!is_retried)
            burst_report(&search, outcome);
        json_array_append_new(trials, trial_summary(&trial));
    }
    measurement_set(measurement, "fast_path_ratio", json_measured(top.fast_path_ratio));
    judge(measurement, &top);
    bool by_dut = burst_limit(&search) == SEARCH_LIMIT_DUT;
    if (!by_dut || !dut_was_the_limit(&top, NULL))
        held_frames = NAN;
    double buffer_ns =
        burst_implied_ns(held_frames, fills_link ? fmax(link_pps, burst_pps) : burst_pps);
    const char *limit =
        !by_dut && search.failed_frames ? "tester" : limit_name(measurement, by_dut, burst_pps);
    measurement_set(measurement, "buffer_frames", json_rounded(held_frames));
    measurement_add(measurement,
                    json_pack("{s:I, s:o, s:o, s:s, s:O}", "burst_frames",
                              (json_int_t)search.passed_frames, "buffer_ns",
                              json_rounded(buffer_ns), "burst_pps", json_rounded(burst_pps),
                              "limited_by", limit, "trials", trials));
    return true;
}

static bool check(const struct cell *cell)
{
    return (cell->traffic.rate.unit == RATE_MAX && !cell->both_ways) ||
           fail("measure=burst sends frames back to back and one way, so it takes no rate or "
                "direction");
}

static double durations(const struct cell *cell)
{
    return cell->shortcuts ? 3 : 8;
}

static const struct metric own_metrics[] = {
    {"burst_frames", "burst frames", UNIT_PLAIN, BETTER_HIGHER,
     .noun = "the number of frames in the longest burst without loss", .limiter = "limited_by"},
    {"buffer_ns", "buffer", UNIT_NS, BETTER_HIGHER, .limiter = "limited_by"},
    {"buffer_frames", "buffer frames", UNIT_PLAIN, BETTER_HIGHER, .limiter = "limited_by"},
    {0},
};

static const struct table_column columns[] = {
    {"burst_frames", .is_headline = true},
    {.path = "buffer_ns"},
    {.path = "fast_path_ratio"},
    {0},
};

static const struct view view = {
    .title = "Back-to-back frames",
    .metrics = own_metrics,
    .columns = columns,
    .trial_chart = TRIALS_UNDRAWN,
};

const struct measure measure_burst = {
    .name = "burst",
    .view = &view,
    .keys = (const char *const[]){"width", NULL},
    .needs = CAN_RECEIVE,
    .takes_turns = true,
    .sends = true,
    .default_rate = "max",
    .check = check,
    .durations = durations,
    .run = run,
};
