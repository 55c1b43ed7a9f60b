/* measure=burst: RFC 9004's longest back-to-back burst without loss, and the buffer it implies. */
#include <math.h>
#include <sys/param.h>

#include "run_trial.h"
#include "search/burst.h"
#include "slices.h"
#include "verdict.h"

#define SLOW_BURST_SHARE 0.8 /* of the tester's full speed; a slower burst was not back to back */
#define OUTRUNS 2
enum { TIMED_BURST_FRAMES = 256 }; /* a shorter one is over too soon for its rate to be known */

/* Refused frames inflate the tester's full speed, so then a burst need only outrun the DUT. */
static double back_to_back_pps(const struct trial *top)
{
    return top->was_refused ? OUTRUNS * top->forwarded_pps : SLOW_BURST_SHARE * top->offered_pps;
}

static enum burst_outcome outcome_of(const struct trial *trial, const struct trial *top)
{
    if (trial->losses.counts[CAUSE_TESTER_RING_FULL])
        return BURST_TESTER_SHORT;
    if (counts_unforwarded(&trial->counts) > 0)
        return BURST_LOST;
    bool whole =
        (uint64_t)(trial->counts.sent + trial->counts.unrouted) == trial->plan.burst_frames;
    bool slow = trial->plan.burst_frames >= TIMED_BURST_FRAMES &&
                trial->offered_pps < back_to_back_pps(top);
    return whole && !slow ? BURST_PASSED : BURST_TESTER_SHORT;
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
    double burst_pps = top.offered_pps;
    plan.duration_ns = 2 * cell->duration_ns; /* only a bound; the count ends each burst */
    while ((plan.burst_frames = burst_next(&search))) {
        if (!trial_await_turn(measurement, 0) || !trial_run(measurement, plan, &trial))
            return false;
        enum burst_outcome outcome = outcome_of(&trial, &top);
        if (outcome == BURST_PASSED && plan.burst_frames >= TIMED_BURST_FRAMES)
            burst_pps = trial.offered_pps;
        burst_report(&search, outcome);
        json_array_append_new(trials, trial_summary(&trial));
    }
    measurement_set(measurement, "fast_path_ratio", json_measured(top.fast_path_ratio));
    judge(measurement, &top);
    bool by_dut = burst_limit(&search) == SEARCH_LIMIT_DUT;
    double handled_pps = top.offered_pps * (1 - top.loss_ratio);
    double buffer_ns = by_dut && dut_was_the_limit(&top, NULL)
                           ? burst_buffer_ns((double)search.passed_frames, burst_pps, handled_pps)
                           : NAN;
    measurement_add(
        measurement,
        json_pack("{s:I, s:o, s:o, s:s, s:O}", "burst_frames", (json_int_t)search.passed_frames,
                  "buffer_ns", json_rounded(buffer_ns), "burst_pps", json_rounded(burst_pps),
                  "limited_by", limit_name(measurement, by_dut, burst_pps), "trials", trials));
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
