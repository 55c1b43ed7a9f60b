/* measure=connections: RFC 9693's table capacity, and then its connection establishment rate. */
#include <math.h>
#include <sys/param.h>

#include "common/memory.h"
#include "connection_trial.h"
#include "destinations.h"
#include "lab/paths.h"
#include "model/lab_file.h"
#include "packet/ports.h"
#include "search/burst.h"

#define FIRST_RATE_PER_S 100e3
#define RATE_PER_S_MAX 1e9
#define OPENING_S_MAX 20.0 /* so that each UDP flow is answered within the 30 s that it lasts */
#define QUICK_OPENING_S 1.0
#define OFFERED_SHARE_MIN 0.98
#define BURST_S_MAX 0.25
enum { FEW_CONNECTIONS = 10000 };

struct searches {
    struct measurement *measurement;
    json_t *steps;
    double least_per_s, highest_per_s;
    double safe_per_s; /* at which the DUT has kept up so far */
    double most_held;
    struct connection_trial last;
};

static bool take_step(struct searches *searches, uint64_t count, double rate_per_s, double spare)
{
    searches->last = (struct connection_trial){.count = count, .rate_per_s = rate_per_s};
    if (!connection_trial_run(searches->measurement, spare, &searches->last))
        return false;
    json_array_append_new(searches->steps, connection_trial_json(&searches->last));
    return !searches->last.was_answered ||
           searches->measurement->cell->traffic.shape.protocol == PROTOCOL_UDP ||
           fail_unsupported("the DUT answers each SYN itself, as synproxy and reject do, and the "
                            "tester completes handshakes only with its own far side");
}

/* Frames that a ring or a policer drops say nothing about the table, so the count is tried again at
 * half the rate, for as long as that helps. In a long trial, a few only lower what was shown. */
static bool try_count(struct searches *searches, uint64_t count, enum burst_outcome *outcome)
{
    const struct connection_trial *trial = &searches->last;
    const double spare = floor((double)count * searches->measurement->cell->width / 2);
    const double least_per_s = fmax(searches->least_per_s, (double)count / OPENING_S_MAX);
    double held_before = -1, rate_per_s = 2 * fmax(searches->safe_per_s, least_per_s);
    *outcome = BURST_TESTER_SHORT;
    while (rate_per_s > least_per_s && least_per_s <= searches->highest_per_s) {
        rate_per_s = fmax(rate_per_s / 2, least_per_s);
        if (!take_step(searches, count, rate_per_s, spare))
            return false;
        double missing = (double)count - trial->held;
        bool dropped = !*trial->flaw && missing > trial->overflowed;
        bool is_long = (double)count / rate_per_s > QUICK_OPENING_S || rate_per_s == least_per_s;
        if (!trial->was_refused && !dropped && missing <= (is_long ? spare : 0)) {
            *outcome = BURST_PASSED;
            if (is_long) /* one stall can slow a short trial down */
                searches->safe_per_s = rate_per_s;
            searches->most_held = fmax(searches->most_held, trial->held);
            break;
        }
        if (trial->was_refused || (dropped && trial->held <= held_before)) {
            *outcome = BURST_LOST;
            break;
        }
        held_before = dropped ? trial->held : held_before;
    }
    return true;
}

/* nf_conntrack_max is the likely answer, so that and a little more are tried before any bisection.
 */
static uint64_t next_count(const struct burst_search *search, double limit)
{
    double passed = (double)search->passed_frames;
    double guess = passed < limit ? limit : limit + fmax(1, floor(limit * search->width));
    bool is_open = guess > passed && !search->failed_frames && burst_next(search);
    return is_open ? MIN((uint64_t)guess, search->max_frames) : burst_next(search);
}

static void explain_capacity(struct searches *searches, const struct connection_trial *failed)
{
    struct measurement *measurement = searches->measurement;
    if (searches->most_held == 0 && *searches->last.flaw)
        measurement_spoil(measurement, searches->last.flaw);
    else if (failed->count && !(failed->was_refused && (double)failed->count > failed->table_limit))
        measurement->note = format_text(
            "%s: of %ju connections, %.0f stood, and frames of the others were %s%s",
            searches->most_held > 0 ? "the capacity is not nf_conntrack_max" : "none stands",
            (uintmax_t)failed->count, failed->held,
            failed->cause < CAUSE_COUNT ? "dropped as " : "lost with no counter to say why",
            failed->cause < CAUSE_COUNT ? cause_names[failed->cause] : "");
}

static bool find_capacity(struct searches *searches)
{
    const struct cell *cell = searches->measurement->cell;
    struct burst_search search = {cell->traffic.shape.flows, .width = cell->width};
    struct connection_trial failed = {0};
    for (uint64_t count = burst_next(&search); count >= cell->tester_cores.count;
         count = next_count(&search, searches->last.table_limit)) {
        enum burst_outcome outcome;
        if (!try_count(searches, count, &outcome))
            return false;
        if (outcome == BURST_PASSED) {
            search.passed_frames = count;
        } else if (outcome == BURST_LOST) {
            search.failed_frames = count;
            failed = searches->last;
        } else { /* it could not be opened in time, and a lower bound is worth no bisection */
            search.max_frames = count / 2;
            search.failed_frames = 0;
            failed.count = 0;
        }
    }
    explain_capacity(searches, &failed);
    measurement_add(searches->measurement,
                    json_pack("{s:o, s:o, s:s}", "connections_max",
                              json_rounded(searches->most_held), "connections_max_upper",
                              json_rounded(failed.count ? (double)failed.count : NAN),
                              "connections_max_limited_by", failed.count ? "dut" : "tester"));
    return true;
}

/* As many as open in `duration`, or as the table has room for. */
static uint64_t count_at(const struct cell *cell, double rate_per_s, double capacity)
{
    double count = fmin(capacity, rate_per_s * (double)cell->duration_ns / 1e9);
    return MAX((uint64_t)count, cell->tester_cores.count);
}

static void add_rate(struct searches *searches, const struct burst_search *search,
                     const struct connection_trial *best)
{
    struct measurement *measurement = searches->measurement;
    bool by_dut = burst_limit(search) == SEARCH_LIMIT_DUT ||
                  (!best->count && !search->beyond_frames); /* even min_rate failed */
    measurement_add(measurement,
                    json_pack("{s:o, s:o, s:s, s:o}", "connections_per_s",
                              json_rounded(best->count ? best->offered_per_s : NAN),
                              "connections_per_s_upper",
                              json_rounded(by_dut ? (double)search->failed_frames : NAN),
                              "limited_by", by_dut ? "dut" : "tester", "ns_per_connection",
                              json_rounded(best->ns_per_connection)));
    double seconds = (double)best->count / best->rate_per_s;
    bool is_burst = (double)best->count == searches->most_held &&
                    ((best->count < FEW_CONNECTIONS && seconds < BURST_S_MAX) || !best->overlapped);
    if (!best->count && *searches->last.flaw)
        measurement_spoil(measurement, searches->last.flaw);
    else if (!measurement->note && !best->count)
        measurement->note = format_text("no rate down to min_rate was sustained");
    else if (!measurement->note && by_dut && is_burst)
        measurement->note = format_text("the table has room for only %ju connections, so the rate "
                                        "is that of a burst of %.0f ms",
                                        (uintmax_t)best->count, 1e3 * seconds);
}

static bool find_rate(struct searches *searches)
{
    const struct cell *cell = searches->measurement->cell;
    const struct connection_trial *trial = &searches->last;
    struct burst_search search = {(uint64_t)searches->highest_per_s, cell->width, .retries = 1,
                                  .first_frames = (uint64_t)searches->safe_per_s};
    struct connection_trial best = {.ns_per_connection = NAN};
    for (double rate; (rate = (double)burst_next(&search)) >= floor(searches->least_per_s);) {
        uint64_t count = count_at(cell, rate, searches->most_held);
        double spare = cell->loss_goal * (double)count;
        if (!take_step(searches, count, rate, spare))
            return false;
        /* A disturbance can make a step fail, but one that passes proves the rate that it offered.
         */
        bool passed = !trial->was_refused && (double)count - trial->sustained <= spare &&
                      trial->offered_per_s >= OFFERED_SHARE_MIN * rate;
        burst_report(&search, passed         ? BURST_PASSED
                              : *trial->flaw ? BURST_TESTER_SHORT
                                             : BURST_LOST);
        best = passed ? *trial : best;
    }
    add_rate(searches, &search, &best);
    return true;
}

static double least_per_s(const struct cell *cell)
{
    return fmax(1, cell->min_rate.value);
}

static bool run(struct measurement *measurement)
{
    const struct cell *cell = measurement->cell;
    json_auto_t *steps = json_array();
    double highest_per_s = cell_rate_pps(cell) > 0 ? cell_rate_pps(cell) : RATE_PER_S_MAX;
    struct searches searches = {measurement, steps, least_per_s(cell), highest_per_s,
                                .safe_per_s = fmin(FIRST_RATE_PER_S, highest_per_s)};
    measurement->sampling = cell->capture;
    measurement_add(measurement, json_pack("{s:n, s:O}", "connections_per_s", "steps", steps));
    return destinations_load(measurement->lab, cell, &measurement->lab->tester) &&
           find_capacity(&searches) && (searches.most_held == 0 || find_rate(&searches));
}

static bool run_again(struct measurement *measurement)
{
    const struct cell *cell = measurement->cell;
    double rate_per_s =
        fmax(json_get_number(measurement->previous, "connections_per_s"), least_per_s(cell));
    double capacity = json_get_number(measurement->previous, "connections_max");
    struct connection_trial trial = {
        .count = count_at(cell, rate_per_s, capacity > 0 ? capacity : INFINITY),
        .rate_per_s = rate_per_s};
    return connection_trial_run(measurement, INFINITY, &trial);
}

static bool check(const struct cell *cell)
{
    const struct traffic *traffic = &cell->traffic;
    struct port_sampler ports = ports_make(&traffic->shape, 0);
    if (traffic->shape.protocol == PROTOCOL_ICMP || !cell->replies || cell->replay ||
        traffic->pattern.poisson || traffic->pattern.group > 1)
        return fail("measure=connections takes proto=udp or tcp-syn, and no direction, pattern or "
                    "replay");
    if (cell->path->has_flows || (cell->lab->file && !cell->lab->file->own_namespace))
        return fail(
            "measure=connections empties the DUT's conntrack table, so it goes with neither "
            "a flowtable nor namespace = false");
    if (traffic->shape.flows > ports_pairs(&ports))
        return fail("each connection needs a pair of ports of its own; give flows=%ju, or wider "
                    "ranges for sport and dport",
                    (uintmax_t)ports_pairs(&ports));
    if (traffic->rate.unit == RATE_BPS || cell->min_rate.unit != RATE_PPS)
        return fail("for measure=connections, rate and min_rate count connections a second");
    return cell_rate_pps(cell) == 0 || cell_rate_pps(cell) >= least_per_s(cell) ||
           fail("rate is below min_rate");
}

static double durations(const struct cell *cell)
{
    (void)cell;
    return 60;
}

static const struct metric own_metrics[] = {
    {"connections_per_s", "connections/s", UNIT_PLAIN, BETTER_HIGHER,
     .noun = "the rate of new connections", .limiter = "limited_by",
     .upper = "connections_per_s_upper"},
    {"connections_max", "capacity", UNIT_PLAIN, BETTER_HIGHER, .noun = "the table's capacity",
     .limiter = "connections_max_limited_by", .upper = "connections_max_upper", .is_charted = true},
    {"ns_per_connection", "CPU/connection", UNIT_NS, BETTER_LOWER,
     .noun = "the DUT's CPU time for a new connection"},
    {0},
};

static const struct table_column columns[] = {
    {"connections_per_s", .is_headline = true},
    {"connections_max", .is_headline = true},
    {.path = "ns_per_connection"},
    {0},
};

static const struct view view = {
    .title = "New connections",
    .metrics = own_metrics,
    .columns = columns,
    .trial_chart = TRIALS_UNDRAWN,
};

const struct measure measure_connections = {
    .name = "connections",
    .view = &view,
    .keys = (const char *const[]){"width", "loss_goal", "min_rate", NULL},
    .needs = CAN_CONFIGURE,
    .sends = true,
    .opens_connections = true,
    .changes_dut = true,
    .default_rate = "max",
    .check = check,
    .durations = durations,
    .run = run,
    .run_again = run_again,
};
