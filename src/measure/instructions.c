#include "instructions.h"

#include <math.h>

#include "common/memory.h"
#include "destinations.h"
#include "evidence.h"
#include "host/progress.h"
#include "timings.h"

enum { FRAMES = 2048 };

bool instructions_prepare(struct lab *lab)
{
    char text[PREFIX_TEXT_BYTES];
    struct prefix gateway = space_host(&lab->space, SIDE_OUT, HOST_TESTER);
    return agent_tell(&lab->dut, "neighbor",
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

static json_t *send_frames(struct measurement *measurement, struct prefix sources, int passes)
{
    struct lab *lab = measurement->lab;
    measurement->trials = 0; /* the same destinations each time */
    struct stream_request stream = stream_of(measurement, &measurement->cell->traffic);
    stream.sources = sources;
    stream.frames = FRAMES;
    json_t *members = stream_pack(&stream, lab);
    json_object_update_new(members, json_pack("{s:i, s:b, s:s, s:i}", "family", lab->space.family,
                                              "folded", lab->space.folded, "mac",
                                              lab_mac(SIDE_IN, HOST_TESTER), "passes", passes));
    return agent_request(&lab->dut,
                         (struct request){"inject", members, .lasts_ns = 4 * REQUEST_TIMEOUT_NS});
}

/* Frames from the next host on the link, since the kernel fills some caches when it first uses a
 * route. */
static bool warm_up(struct measurement *measurement)
{
    struct prefix other = space_host(&measurement->lab->space, SIDE_IN, HOST_TESTER);
    other.address[other.length / 8 - 1]++;
    json_auto_t *report = send_frames(measurement, other, 1);
    return report;
}

/* A ruleset may remember flows, so there each frame is counted once, after a warm-up. */
static json_t *count_frames(struct measurement *measurement)
{
    struct lab *lab = measurement->lab;
    int passes = lab->filters ? 1 : INSTRUCTION_PASSES;
    struct counters before, moved;
    if ((lab->filters && !warm_up(measurement)) || !counters_read(measurement, &before))
        return NULL;
    json_auto_t *report =
        send_frames(measurement, sources_of(lab, &measurement->cell->traffic), passes);
    if (!report || !counters_read_moved(measurement, &before, &moved))
        return NULL;
    double fast = fast_path_frames(&moved.dut, passes * json_get_count(report, "left"));
    measurement_set(measurement, "fast_path_ratio",
                    json_measured(fast / (fast + moved.dut.ip.forwarded)));
    return json_incref(report);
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
