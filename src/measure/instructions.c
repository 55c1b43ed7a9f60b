#include "instructions.h"

#include <math.h>

#include "common/memory.h"
#include "destinations.h"
#include "evidence.h"
#include "functions.h"
#include "host/progress.h"
#include "timings.h"

enum { FRAMES = 2048 };

bool instructions_prepare(struct lab *lab)
{
    char text[PREFIX_TEXT_BYTES];
    struct prefix gateway = space_host(&lab->space, SIDE_OUT, HOST_TESTER);
    return functions_forget(lab) &&
           agent_tell(&lab->dut, "neighbor",
                      json_pack("{s:s, s:i, s:s, s:s}", "name", "out", "family", lab->space.family,
                                "address", prefix_format(&gateway, lab->space.family, text), "mac",
                                lab_mac(SIDE_OUT, HOST_TESTER)));
}

/* A count that occurred, and never one between two. */
static double quantile(const struct timings *counts, double share)
{
    return round(timings_quantile(counts, share));
}

bool instructions_add(struct measurement *measurement, const json_t *counts, const json_t *harness)
{
    AUTO(timings_free) struct timings work = timings_read(counts);
    AUTO(timings_free) struct timings idle = timings_read(harness);
    if (!work.count || !idle.count)
        return fail("the DUT counted nothing");
    double base = quantile(&idle, 0.5);
    if (base < 1 || quantile(&idle, 0.75) - quantile(&idle, 0.25) > 2)
        measurement_spoil(measurement, "the guest's clock does not count single instructions; its "
                                       "clock source must be the TSC");
    json_t *instructions = json_pack(
        "{s:o, s:o, s:o, s:o, s:o, s:o}", "min", json_rounded(work.readings[0].ns - base), "p50",
        json_rounded(quantile(&work, 0.5) - base), "p90", json_rounded(quantile(&work, 0.9) - base),
        "p95", json_rounded(quantile(&work, 0.95) - base), "max",
        json_rounded(work.readings[work.count - 1].ns - base), "mad",
        json_rounded(timings_mad(&work)));
    measurement_add(measurement, json_pack("{s:o, s:o}", "instructions", instructions,
                                           "harness_instructions", json_rounded(base)));
    return true;
}

/* With the cell's sources, unless there is a `source`. */
static json_t *send_frames(struct measurement *measurement, const struct prefix *source, int passes,
                           bool by_stack)
{
    struct lab *lab = measurement->lab;
    measurement->trials = 0; /* the same destinations each time */
    struct stream_request stream = stream_of(measurement, &measurement->cell->traffic);
    stream.sources = source ? *source : stream.sources;
    stream.listed_sources &= !source;
    stream.frames = FRAMES;
    json_t *members = stream_pack(&stream, lab);
    json_object_update_new(members, json_pack("{s:i, s:b, s:s, s:i, s:b}", "family",
                                              lab->space.family, "folded", lab->space.folded, "mac",
                                              lab_mac(SIDE_IN, HOST_TESTER), "passes", passes,
                                              "by_stack", by_stack));
    return agent_request(&lab->dut,
                         (struct request){"inject", members, .lasts_ns = 4 * REQUEST_TIMEOUT_NS});
}

/* Returns the agent's report, and how the counters moved. */
static json_t *send_watched(struct measurement *measurement, const struct prefix *source,
                            int passes, bool by_stack, struct counters *moved)
{
    struct counters before;
    json_auto_t *report = counters_read(measurement, &before)
                              ? send_frames(measurement, source, passes, by_stack)
                              : NULL;
    return report && counters_read_moved(measurement, &before, moved) ? json_incref(report) : NULL;
}

/* The kernel fills some caches when it first uses a route. A ruleset may remember flows, so it gets
 * frames from the next host on the link. The warm-up also shows which way XDP sends most frames. */
static bool warm_up(struct measurement *measurement, bool *by_stack)
{
    struct lab *lab = measurement->lab;
    struct prefix other = space_host(&lab->space, SIDE_IN, HOST_TESTER);
    other.address[other.length / 8 - 1]++;
    struct counters moved;
    json_auto_t *report = send_watched(measurement, lab->filters ? &other : NULL, 1, false, &moved);
    *by_stack = report && 2 * moved.dut.ip.in_receives > FRAMES;
    return report && functions_forget(lab);
}

/* Under a ruleset each frame is counted once. */
static json_t *count_frames(struct measurement *measurement)
{
    struct lab *lab = measurement->lab;
    int passes = lab->filters ? 1 : INSTRUCTION_PASSES;
    bool by_stack = false;
    if ((lab->filters || lab->drops_early) && !warm_up(measurement, &by_stack))
        return NULL;
    struct counters moved;
    json_t *report = send_watched(measurement, NULL, passes, by_stack, &moved);
    if (!report)
        return NULL;
    double fast = fast_path_frames(&moved.dut, passes * json_get_count(report, "left"));
    measurement_set(measurement, "fast_path_ratio",
                    json_measured(fast / (fast + moved.dut.ip.forwarded)));
    return report;
}

bool instructions_of_forwarding(struct measurement *measurement)
{
    struct lab *lab = measurement->lab;
    progress_activity("counting instructions");
    json_auto_t *report =
        destinations_load(lab, measurement->cell, &lab->dut) && instructions_prepare(lab)
            ? count_frames(measurement)
            : NULL;
    if (!report)
        return false;
    json_int_t unrouted = json_get_count(report, "unrouted"), sent = FRAMES - unrouted;
    json_int_t left = json_get_count(report, "left"), received = left < sent ? left : sent;
    measurement_add(measurement,
                    json_pack("{s:I, s:I, s:I, s:I, s:o, s:n, s:n, s:n, s:n}", "sent", sent,
                              "unrouted", unrouted, "received", received, "lost", sent - received,
                              "loss_ratio", json_measured((double)(sent - received) / (double)sent),
                              "offered_pps", "forwarded_pps", "latency_ns", "ns_per_packet"));
    if (received < sent)
        measurement->note = format_text("the count includes %lld of %lld frames that the router "
                                        "dropped",
                                        sent - received, sent);
    return instructions_add(measurement, json_object_get(report, "counts"),
                            json_object_get(report, "harness"));
}
