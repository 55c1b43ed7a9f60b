#include "run_trial.h"

#include <math.h>
#include <sys/param.h>

#include "common/memory.h"
#include "common/stop.h"
#include "destinations.h"
#include "host/progress.h"
#include "rate_limit.h"
#include "replies.h"
#include "verdict.h"
#include "watch.h"

enum { ATTEMPTS_MAX = 4, SHORT_ATTEMPTS_MAX = 10, SAMPLE_FRAMES = 1000 };
#define SHORT_TRIAL_NS (500 * MILLISECOND_NS)

enum { TIMELINE_SLOTS = 64 };

#define LATENCY_NS_MAX (8 * SECOND_NS)
#define LINGER_NS (2 * MILLISECOND_NS)
/* The first is enough where a counter has every missing frame. */
static const int64_t drain_waits_ns[] = {2 * MILLISECOND_NS, 2 * MILLISECOND_NS,
                                         16 * MILLISECOND_NS, 200 * MILLISECOND_NS};
enum { DRAINS_MAX = 16 }; /* each lasts 5 s at most while frames keep coming */

/* RFC 2544 waits 2 s each for routing and learning before a trial of 60 s, and after it 2 s for
 * stragglers and 5 s for the DUT to settle. Shorter trials get the same shares. A measure that
 * keeps the DUT busy meanwhile would gain nothing by the first. */
struct waits trial_waits(const struct cell *cell, int64_t duration_ns)
{
    int64_t unit_ns = MIN(duration_ns, 60 * SECOND_NS) / 60;
    if (cell->shortcuts)
        return (struct waits){0};
    return (struct waits){cell->measure->changes_dut ? 0 : 4 * unit_ns,
                          MAX(7 * unit_ns, LINGER_NS)};
}

static struct drain drain_number(size_t number)
{
    return (struct drain){drain_waits_ns[MIN(number, COUNT_OF(drain_waits_ns) - 1)], LINGER_NS};
}

static double qdisc_backlog(const struct dut_counters *counters)
{
    double frames = 0;
    for (size_t i = 0; i < LAB_PORTS_MAX; i++)
        frames += fmax(0, counters->links[i].qdisc_backlog);
    return frames;
}

/* A frame that is only missing between two counters may still come. Filters hold none back, so one
 * more look covers a core that was taken away with frames in hand. */
static bool may_be_in_flight(const struct trial *trial, size_t drains_done)
{
    const int64_t *drops = trial->losses.counts;
    if (trial->link_lost)
        return false;
    if (trial->losses.unexplained || drops[CAUSE_TESTER_UNSENT] || drops[CAUSE_NEIGHBOR])
        return drains_done < COUNT_OF(drain_waits_ns);
    return drains_done == 1 && (drops[CAUSE_NETFILTER] || drops[CAUSE_FAST_PATH]);
}

static bool drain_and_evaluate(const struct measurement *measurement,
                               const struct trial_request *request, const struct counters *before,
                               struct trial *trial, struct evidence *evidence)
{
    double backlog = INFINITY;
    for (size_t done = 1;; done++) {
        if (!counters_read_moved(measurement, before, &evidence->moved))
            return false;
        trial_evaluate(measurement->lab, request, evidence, trial);
        double last_backlog = backlog;
        backlog = qdisc_backlog(&evidence->moved.dut);
        bool is_draining =
            backlog > 0 && (backlog < last_backlog || done < COUNT_OF(drain_waits_ns));
        if (!trial->receives || done == DRAINS_MAX ||
            !(is_draining || may_be_in_flight(trial, done)))
            return true;
        if (!tester_drain(measurement->lab, drain_number(done), &evidence->report))
            return false;
    }
}

/* The time in a signature wraps, and would make such a latency look short. */
static void forget_long_latencies(struct trial *trial, int64_t draining_ns)
{
    if (!trial->was_shaped || draining_ns < LATENCY_NS_MAX)
        return;
    for (size_t i = 0; i < trial->part_count; i++)
        trial->parts[i].latency = (struct latency){0};
    trial_derive(trial);
}

bool trial_perform(struct measurement *measurement, struct trial_request request,
                   struct trial *trial, struct evidence *evidence)
{
    struct lab *lab = measurement->lab;
    struct waits waits = trial_waits(measurement->cell, trial->plan.duration_ns);
    if (waits.before_ns && !pause_for(waits.before_ns))
        return false;
    request.drain =
        waits.after_ns ? (struct drain){waits.after_ns, waits.after_ns} : drain_number(0);
    request.sample = measurement->sampling ? SAMPLE_FRAMES : 0;
    measurement->sampling = false;
    struct counters before;
    int64_t start_ns = now_ns();
    if (!counters_read(measurement, &before) ||
        !watch_trial(measurement, &request, &trial->plan, &before, &evidence->report) ||
        !drain_and_evaluate(measurement, &request, &before, trial, evidence))
        return false;
    forget_long_latencies(trial, now_ns() - start_ns - trial->elapsed_ns - request.drain.quiet_ns);
    watch_show(trial);
    return !request.sample || tester_save_sample(lab, measurement->cell->capture);
}

struct timeline_request trial_timeline(int64_t length_ns)
{
    return (struct timeline_request){length_ns / TIMELINE_SLOTS, TIMELINE_SLOTS + 1, 0,
                                     TIMELINE_SLOTS + 1};
}

static struct stream_request way_back(const struct measurement *measurement,
                                      struct stream_request stream)
{
    stream.reverse = true;
    stream.destinations =
        (struct sampler_options){.seed = stream.destinations.seed ^ 1ULL << 48, .hits = 1};
    stream.listed_sources = false;
    if (measurement->cell->traffic.source.kind != SOURCE_RANDOM)
        stream.sources = space_host(&measurement->lab->space, SIDE_OUT, HOST_TESTER);
    return stream;
}

bool trial_run(struct measurement *measurement, struct trial_plan plan, struct trial *trial)
{
    const struct cell *cell = measurement->cell;
    plan.uneven |= (cell->traffic.pattern.group > 1 || cell->replay_speed > 0) && plan.rate_pps > 0;
    size_t count = cell->both_ways ? 2 : 1;
    struct stream_request stream = stream_of(measurement, &cell->traffic);
    int64_t length_ns = plan.lead_in_ns + plan.duration_ns;
    stream_set_pace(&stream, plan.rate_pps / (double)count, length_ns);
    if (plan.burst_frames)
        stream.frames = plan.burst_frames;
    struct trial_request request = {.streams = {stream, way_back(measurement, stream)},
                                    .stream_count = count,
                                    .lead_in_ns = plan.lead_in_ns,
                                    .limits_loss = plan.limits_loss,
                                    .loss_limit = plan.loss_limit};
    if (cell->replies &&
        !replies_prepare(measurement->lab, &request.streams[0], &request.streams[1]))
        return false;
    if (cell->lab->capabilities & CAN_RECEIVE && !plan.burst_frames)
        request.timeline = trial_timeline(length_ns);
    request.probes = plan.burst_frames ? NULL : measurement->lab->probes;
    progress_activity(plan.rate_pps > 0 ? "trial at %.0f pps" : "trial at full speed",
                      plan.rate_pps);
    trial->plan = plan;
    AUTO(evidence_free) struct evidence evidence = {0};
    if (!trial_perform(measurement, request, trial, &evidence))
        return false;
    if (!plan.burst_frames)
        rate_limit_apply(&measurement->rate_limit, trial);
    return true;
}

bool trial_run_steady(struct measurement *measurement, struct trial_plan plan, struct trial *trial)
{
    unsigned first = measurement->trials;
    for (int attempt = 1;; attempt++) {
        if (!measurement->lab->filters) /* the same addresses, unless a ruleset remembers them */
            measurement->trials = first;
        if (!trial_run(measurement, plan, trial))
            return false;
        AUTO_FREE char *flaw = trial_flaw(trial);
        bool last =
            attempt == (plan.duration_ns > SHORT_TRIAL_NS ? ATTEMPTS_MAX : SHORT_ATTEMPTS_MAX);
        if ((!flaw && !trial_was_starved(trial)) || last || trial_is_beyond_tester(trial))
            return true;
    }
}

bool trial_warm_up(struct measurement *measurement, double rate_pps)
{
    const struct cell *cell = measurement->cell;
    if (!destinations_load(measurement->lab, cell, &measurement->lab->tester))
        return false;
    double frames = rate_pps * (double)cell->warmup_ns / 1e9;
    bool possible = cell->lab->capabilities & CAN_KEEP_TIME && (rate_pps == 0 || frames >= 1);
    struct trial unused;
    measurement->trials = UINT16_MAX; /* addresses that no counted trial will have */
    bool done = !cell->warmup_ns || !possible ||
                trial_run(measurement,
                          (struct trial_plan){.rate_pps = rate_pps, .duration_ns = cell->warmup_ns},
                          &unused);
    measurement->trials = 0;
    measurement->sampling = cell->capture;
    return done;
}
