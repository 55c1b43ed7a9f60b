#include "trial.h"

#include <math.h>
#include <sys/param.h>

#include "common/memory.h"
#include "destinations.h"
#include "evidence.h"
#include "host/progress.h"
#include "verdict.h"

enum { ATTEMPTS_MAX = 4, SHORT_ATTEMPTS_MAX = 10, SAMPLE_FRAMES = 1000 };
#define SHORT_TRIAL_NS (500 * MILLISECOND_NS)

/* The first wait is short, and enough where counters account for every missing frame. */
static const struct drain brief_drain = {2 * MILLISECOND_NS, 2 * MILLISECOND_NS};
static const struct drain patient_drain = {200 * MILLISECOND_NS, 2 * MILLISECOND_NS};

/* RFC 2544 waits 2 s for stragglers and 5 s for the DUT to settle after each 60 s trial. Shorter
 * trials get the same shares. */
static struct drain drain_by_the_book(int64_t duration_ns)
{
    int64_t wait_ns = MIN(duration_ns, 60 * SECOND_NS) / 60 * 7;
    return (struct drain){MAX(wait_ns, brief_drain.quiet_ns), MAX(wait_ns, brief_drain.linger_ns)};
}

void stream_set_pace(struct stream_request *stream, double rate_pps, int64_t duration_ns)
{
    stream->rate_pps = rate_pps;
    stream->duration_ns = duration_ns;
    stream->frames =
        rate_pps > 0 ? (uint64_t)MAX(1, llround(rate_pps * (double)duration_ns / 1e9)) : 0;
}

json_t *trial_perform(struct measurement *measurement, struct trial_request request,
                      struct trial *trial)
{
    struct lab *lab = measurement->lab;
    request.drain =
        measurement->cell->shortcuts ? brief_drain : drain_by_the_book(trial->plan.duration_ns);
    request.sample = measurement->sampling ? SAMPLE_FRAMES : 0;
    measurement->sampling = false;
    AUTO(counters_free) struct counters before = {0}, moved = {0};
    json_auto_t *report = counters_read(lab, &before) ? tester_trial(lab, &request) : NULL;
    for (bool patient = false;; patient = true) {
        if (!report || !counters_read_moved(lab, &before, &moved))
            return NULL;
        trial_evaluate(lab, report, &moved, trial);
        if (patient || !trial->receives || trial->losses.unexplained + trial->losses.inferred == 0)
            break;
        json_decref(report);
        report = tester_drain(lab, patient_drain);
    }
    if (request.sample && !tester_save_sample(lab, measurement->cell->capture))
        return NULL;
    json_object_set(report, "counters", moved.dut ? moved.dut : json_null());
    return json_incref(report);
}

static struct stream_request way_back(const struct measurement *measurement,
                                      struct stream_request stream)
{
    stream.reverse = true;
    stream.destinations =
        (struct sampler_options){.seed = stream.destinations.seed ^ 1ULL << 48, .hits = 1};
    if (measurement->cell->traffic.source == SOURCE_VALID)
        stream.sources = space_host(&measurement->lab->space, SIDE_OUT, HOST_TESTER);
    return stream;
}

bool trial_run(struct measurement *measurement, struct trial_plan plan, struct trial *trial)
{
    const struct cell *cell = measurement->cell;
    plan.uneven |= cell->traffic.pattern.group > 1 && plan.rate_pps > 0;
    size_t count = cell->both_ways ? 2 : 1;
    struct stream_request stream = stream_of(measurement, &cell->traffic);
    stream_set_pace(&stream, plan.rate_pps / (double)count, plan.duration_ns);
    *trial = (struct trial){.plan = plan, .planned_frames = (int64_t)(stream.frames * count)};
    if (plan.burst_frames)
        stream.frames = plan.burst_frames;
    progress_activity(plan.rate_pps > 0 ? "trial at %.0f pps" : "trial at full speed",
                      plan.rate_pps);
    json_auto_t *report =
        trial_perform(measurement,
                      (struct trial_request){.streams = {stream, way_back(measurement, stream)},
                                             .stream_count = count,
                                             .limits_loss = plan.limits_loss,
                                             .loss_limit = plan.loss_limit},
                      trial);
    return report;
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
