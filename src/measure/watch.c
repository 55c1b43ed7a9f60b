#include "watch.h"

#include <math.h>
#include <sys/param.h>

#include "common/memory.h"
#include "host/progress.h"
#include "model/reading.h"

struct watch {
    const struct measurement *measurement;
    const struct trial_request *request;
    const struct counters *before;
    struct reading last;
    struct losses losses; /* up to the last reading */
    double busy_ns;
    int64_t asked_ns; /* when the DUT told those */
};

static void show(double offered_pps, double forwarded_pps, double loss_ratio, double p50_ns)
{
    if (isnan(forwarded_pps))
        progress_figures("offered %s", quantity(offered_pps, UNIT_PPS).text);
    else
        progress_figures("offered %s, forwarded %s, loss %s, latency p50 %s",
                         quantity(offered_pps, UNIT_PPS).text,
                         quantity(forwarded_pps, UNIT_PPS).text,
                         quantity(loss_ratio, UNIT_RATIO).text, quantity(p50_ns, UNIT_NS).text);
}

void watch_show(const struct trial *trial)
{
    show(trial->offered_pps, trial->forwarded_pps, trial->loss_ratio, trial->latency_ns[1]);
}

/* A frame that was given up may still come, and then makes up for a later loss. */
static struct stream_reading advance(struct stream_reading *last, struct stream_reading now)
{
    now.lost = MAX(now.lost, last->lost);
    struct stream_reading moved = now;
    moved.sent -= last->sent;
    moved.received -= last->received;
    moved.corrupted -= last->corrupted;
    moved.lost -= last->lost;
    *last = now;
    return moved;
}

static struct second second_of(struct watch *watch, const struct reading *reading)
{
    struct second second = {.from_ns = (double)watch->last.elapsed_ns,
                            .end_ns = (double)reading->elapsed_ns,
                            .p50_ns = NAN,
                            .p99_ns = NAN,
                            .valid_survival = NAN,
                            .dut_busy_ratio = NAN};
    bool receives = watch->measurement->lab->kind->capabilities & CAN_RECEIVE;
    bool floods = reading->stream_count > 1 && !watch->request->streams[1].reverse;
    double sent = 0, received = receives ? 0 : NAN, failed = 0;
    for (size_t i = 0; i < reading->stream_count; i++) {
        struct stream_reading moved = advance(&watch->last.streams[i], reading->streams[i]);
        sent += (double)moved.sent;
        received += (double)moved.received;
        failed += (double)(moved.lost + moved.corrupted);
        second.lost += moved.lost;
        if (floods && i)
            continue;
        second.p50_ns = fmax(second.p50_ns, moved.p50_ns);
        second.p99_ns = fmax(second.p99_ns, moved.p99_ns);
        second.valid_survival = floods ? received / (received + failed) : NAN;
    }
    watch->last.elapsed_ns = reading->elapsed_ns;
    double seconds = (second.end_ns - second.from_ns) / 1e9;
    second.offered_pps = sent / seconds;
    second.forwarded_pps = received / seconds;
    second.loss_ratio = failed / (received + failed);
    return second;
}

/* As if the trial had ended with the frames whose fate is known. */
static void report_so_far(const struct reading *totals, const struct reading *reading,
                          struct tester_report *report)
{
    report->stream_count = reading->stream_count;
    report->port_count = reading->port_count;
    for (size_t i = 0; i < reading->port_count; i++)
        report->ports[i].missed = reading->missed[i];
    for (size_t i = 0; i < reading->stream_count; i++) {
        const struct stream_reading *total = &totals->streams[i];
        struct return_report *back = allocate(1, sizeof *back);
        back->received = total->received;
        back->corrupted = total->corrupted;
        report->streams[i] = (struct stream_report){.sent = total->received + total->corrupted +
                                                            total->lost + total->unrouted,
                                                    .unrouted = total->unrouted,
                                                    .refused = total->refused,
                                                    .elapsed_ns = reading->elapsed_ns,
                                                    .returns = back,
                                                    .return_count = 1};
    }
}

/* The DUT is asked a moment after the tester, so its counters are always a little ahead. Causes
 * are therefore found for the whole trial so far, where that leaves no frame unexplained. */
static bool ask_dut(struct watch *watch, const struct reading *reading, struct second *second)
{
    const struct lab *lab = watch->measurement->lab;
    AUTO(evidence_free) struct evidence evidence = {0};
    if (!counters_read_moved(watch->measurement, watch->before, &evidence.moved))
        return false;
    int64_t asked_ns = now_ns();
    report_so_far(&watch->last, reading, &evidence.report);
    struct trial_request untimed = *watch->request;
    untimed.timeline.slots = 0;
    struct trial so_far = {0};
    trial_evaluate(lab, &untimed, &evidence, &so_far);
    second->has_causes = so_far.receives;
    int64_t left = second->lost;
    for (enum cause cause = 0; cause < CAUSE_COUNT; cause++) {
        int64_t more = so_far.losses.counts[cause] - watch->losses.counts[cause];
        left -= second->losses.counts[cause] = MAX(0, MIN(more, left));
    }
    second->losses.unexplained = left;
    losses_add(&watch->losses, &second->losses);
    double busy_ns = lab->dut.has_forwarder ? NAN : evidence.moved.dut.busy_ns; /* that polls */
    second->dut_busy_ratio = (busy_ns - watch->busy_ns) / (double)(asked_ns - watch->asked_ns);
    watch->busy_ns = busy_ns;
    watch->asked_ns = asked_ns;
    return true;
}

/* Where the DUT no longer answers, the trial ends, and the next request tells why. */
static bool hear(void *context, const json_t *message)
{
    struct watch *watch = context;
    const struct watcher *watcher = watch->measurement->watcher;
    if (message) {
        struct reading reading = reading_decode(message);
        struct second second = second_of(watch, &reading);
        show(second.offered_pps, second.forwarded_pps, second.loss_ratio, second.p50_ns);
        if (watcher && watcher->asks_dut && !ask_dut(watch, &reading, &second))
            return false;
        if (watcher)
            watcher->see(watcher->context, &second);
    }
    return !watcher || !watcher->go_on || watcher->go_on(watcher->context);
}

bool watch_trial(const struct measurement *measurement, const struct trial_request *request,
                 const struct trial_plan *plan, const struct counters *before,
                 struct tester_report *report)
{
    const struct watcher *watcher = measurement->watcher;
    struct watch watch = {measurement, request, before, .asked_ns = now_ns()};
    struct listener listener = {hear, &watch, watcher ? watcher->input : -1};
    struct trial_request watched = *request;
    if (watcher || (progress_is_drawn() && plan->duration_ns > READING_PERIOD_NS))
        watched.listener = &listener;
    watched.reads_missed = watcher && watcher->asks_dut;
    return tester_trial(measurement->lab, &watched, report);
}

static json_t *share_json(double share, double steps)
{
    return json_measured(round(share * steps) / steps);
}

json_t *second_json(const struct second *second)
{
    json_t *row = json_pack(
        "{s:o, s:o, s:o, s:o, s:o}", "t_ms", json_rounded(second->from_ns / 1e6), "offered_pps",
        json_rounded(second->offered_pps), "forwarded_pps", json_rounded(second->forwarded_pps),
        "loss_ratio", share_json(second->loss_ratio, 1e9), "latency_ns",
        isnan(second->p50_ns) ? json_null()
                              : json_pack("{s:o, s:o}", "p50", json_rounded(second->p50_ns), "p99",
                                          json_rounded(second->p99_ns)));
    if (!isnan(second->valid_survival))
        json_object_set_new(row, "valid_survival", share_json(second->valid_survival, 1e4));
    if (second->has_causes)
        json_object_update_new(row,
                               json_pack("{s:I, s:o, s:I, s:o}", "lost", (json_int_t)second->lost,
                                         "drops", losses_json(&second->losses), "unexplained",
                                         (json_int_t)second->losses.unexplained, "dut_busy_ratio",
                                         share_json(second->dut_busy_ratio, 1e3)));
    return row;
}
