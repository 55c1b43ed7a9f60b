/* measure=lookup: how long the DUT's kernel takes to look a route up. It sends no frames. */
#include <math.h>

#include "common/memory.h"
#include "destinations.h"
#include "host/progress.h"
#include "instructions.h"
#include "packet/addresses.h"
#include "routes/depth.h"
#include "slices.h"
#include "timings.h"

#define HISTOGRAM_COVERS 0.99
enum { HISTOGRAM_ROWS = 20 };

struct distribution {
    double min, p50, p90, p95, max, mad;
};

static json_t *tenths(double value)
{
    return json_measured(round(value * 10) / 10);
}

static json_t *distribution_json(const struct distribution *ns, double scale)
{
    if (isnan(scale))
        return json_null();
    return json_pack("{s:o, s:o, s:o, s:o, s:o, s:o}", "min", tenths(ns->min * scale), "p50",
                     tenths(ns->p50 * scale), "p90", tenths(ns->p90 * scale), "p95",
                     tenths(ns->p95 * scale), "max", tenths(ns->max * scale), "mad",
                     tenths(ns->mad * scale));
}

static struct distribution net_of_harness(const struct timings *lookups, double harness_ns,
                                          double max_ns)
{
    struct distribution ns = {
        .p50 = fmax(0, timings_quantile(lookups, 0.5) - harness_ns),
        .p90 = fmax(0, timings_quantile(lookups, 0.9) - harness_ns),
        .p95 = fmax(0, timings_quantile(lookups, 0.95) - harness_ns),
        .mad = timings_mad(lookups),
    };
    ns.min = fmin(ns.p50, fmax(0, lookups->readings[0].ns - harness_ns));
    ns.max = fmax(ns.p95, max_ns - harness_ns);
    return ns;
}

/* Rows have a round width, and none is narrower than the clock's step. */
static json_t *histogram_json(const struct timings *lookups, double harness_ns, double min_ns)
{
    double end_ns = timings_quantile(lookups, HISTOGRAM_COVERS) - harness_ns, width_ns = 1;
    for (int i = 0; width_ns < lookups->step_ns - 1 || width_ns * HISTOGRAM_ROWS < end_ns - min_ns;
         i++)
        width_ns *= i % 3 == 1 ? 2.5 : 2;
    double start_ns = floor(min_ns / width_ns) * width_ns, before = 0;
    json_t *counts = json_array();
    for (int row = 0; !row || start_ns + row * width_ns < end_ns; row++) {
        double below = round(timings_below(lookups, start_ns + (row + 1) * width_ns + harness_ns));
        json_array_append_new(counts, json_rounded(below - before));
        before = below;
    }
    return json_pack("{s:f, s:f, s:o, s:o}", "start_ns", start_ns, "width_ns", width_ns, "counts",
                     counts, "above", json_rounded(lookups->total - before));
}

/* The slices so far. */
struct sum {
    struct measurement *measurement;
    struct timings lookups, harness;
    double hits, max_ns, cycles_per_ns;
};

static void sum_free(struct sum *sum)
{
    timings_free(&sum->lookups);
    timings_free(&sum->harness);
}

static void add_timings(struct measurement *measurement, const struct sum *sum)
{
    const struct timings *lookups = &sum->lookups;
    double harness_ns = timings_quantile(&sum->harness, 0.5);
    struct distribution ns = net_of_harness(lookups, harness_ns, sum->max_ns);
    measurement_add(measurement,
                    json_pack("{s:o, s:o, s:o, s:f, s:o, s:f, s:o}", "lookup_ns",
                              distribution_json(&ns, 1), "lookup_cycles",
                              distribution_json(&ns, sum->cycles_per_ns), "harness_ns",
                              tenths(harness_ns), "clock_step_ns", lookups->step_ns, "lookups",
                              json_rounded(lookups->total), "hit_ratio", sum->hits / lookups->total,
                              "histogram", histogram_json(lookups, harness_ns, ns.min)));
}

static bool add_counts(struct measurement *measurement, const json_t *report)
{
    AUTO(timings_free) struct timings lookups = timings_read(json_object_get(report, "lookups"));
    measurement_add(measurement,
                    json_pack("{s:n, s:n, s:o, s:o}", "lookup_ns", "lookup_cycles", "lookups",
                              json_rounded(lookups.total), "hit_ratio",
                              json_measured(json_get_number(report, "hits") / lookups.total)));
    return instructions_add(measurement, json_object_get(report, "lookups"),
                            json_object_get(report, "harness"));
}

static void add_trie(struct measurement *measurement)
{
    const struct lab *lab = measurement->lab;
    const json_t *fib = json_object_get(lab->dut_facts, "fib");
    double average = json_get_number(fib, "depth_avg"), deepest = json_get_number(fib, "depth_max");
    if (isnan(average)) { /* Linux reports none for IPv6 */
        struct trie_depth depth = table_depth(&lab->table, &lab->space);
        average = depth.average;
        deepest = depth.max;
    }
    measurement_add(measurement,
                    json_pack("{s:f, s:o, s:o}", "depth_avg", round(average * 100) / 100,
                              "depth_max", json_rounded(deepest), "fib_bytes",
                              json_rounded(json_get_number(fib, "bytes"))));
}

/* With no duration the agent does the least that it can, and so always the same. */
static json_t *ask_for_lookups(struct measurement *measurement, int64_t warmup_ns,
                               int64_t duration_ns, int passes)
{
    struct lab *lab = measurement->lab;
    struct stream_request stream = stream_of(measurement, &measurement->cell->traffic);
    json_t *members = stream_pack_addresses(&stream, lab->space.family);
    json_add_count(members, "flows", (int64_t)stream.shape.flows);
    json_object_update_new(members,
                           json_pack("{s:i, s:i, s:b, s:I, s:I, s:i}", "cpu", lab->dut_cpu,
                                     "family", lab->space.family, "folded", lab->space.folded,
                                     "warmup_ns", (json_int_t)warmup_ns, "duration_ns",
                                     (json_int_t)duration_ns, "passes", passes));
    progress_activity("timing lookups");
    return agent_request(&lab->dut,
                         (struct request){"lookup", members, .lasts_ns = warmup_ns + duration_ns});
}

static bool time_slice(void *context, const struct slicing *slicing, json_t *values)
{
    struct sum *sum = context;
    int64_t warmup_ns =
        sum->lookups.count ? slicing->lead_in_ns : sum->measurement->cell->warmup_ns;
    json_auto_t *report = ask_for_lookups(sum->measurement, warmup_ns, slicing->slice_ns, 1);
    AUTO(timings_free) struct timings lookups = timings_read(json_object_get(report, "lookups"));
    AUTO(timings_free) struct timings harness = timings_read(json_object_get(report, "harness"));
    if (!lookups.count || !harness.count)
        return report && fail("the DUT timed no lookup");
    timings_merge(&sum->lookups, &lookups);
    timings_merge(&sum->harness, &harness);
    sum->hits += json_get_number(report, "hits");
    sum->max_ns = fmax(sum->max_ns, json_get_number(report, "max_ns"));
    sum->cycles_per_ns = json_get_number(report, "cycles_per_ns");

    double harness_step_ns = timings_step(&sum->harness);
    sum->lookups.step_ns = sum->harness.step_ns = lookups.step_ns = harness.step_ns =
        fmin(timings_step(&sum->lookups), harness_step_ns > 1 ? harness_step_ns : INFINITY);
    double ns = timings_quantile(&lookups, 0.5) - timings_quantile(&harness, 0.5);
    json_object_set_new(values, "lookup_ns.p50", json_measured(round(100 * fmax(0, ns)) / 100));
    return true;
}

static bool run(struct measurement *measurement)
{
    struct lab *lab = measurement->lab;
    AUTO(sum_free) struct sum sum = {.measurement = measurement};
    if (!destinations_load(lab, measurement->cell, &lab->dut) ||
        !slices_take(measurement, time_slice, &sum, &(unsigned){0}))
        return false;
    add_timings(measurement, &sum);
    add_trie(measurement);
    return true;
}

static bool count(struct measurement *measurement)
{
    struct lab *lab = measurement->lab;
    json_auto_t *report =
        destinations_load(lab, measurement->cell, &lab->dut) && instructions_prepare(lab)
            ? ask_for_lookups(measurement, 0, 0, INSTRUCTION_PASSES)
            : NULL;
    if (!report || !add_counts(measurement, report))
        return false;
    add_trie(measurement);
    return true;
}

static const struct metric own_metrics[] = {
    {"lookup_ns.p50", "lookup", UNIT_PACKET_NS, BETTER_LOWER, .noun = "the lookup time"},
    {"lookup_ns.min", "lookup min", UNIT_PACKET_NS, .better = BETTER_LOWER},
    {"lookup_ns.p90", "lookup p90", UNIT_PACKET_NS, .better = BETTER_LOWER},
    {"lookup_ns.p95", "lookup p95", UNIT_PACKET_NS, .better = BETTER_LOWER},
    {"lookup_cycles.p50", "cycles", UNIT_WORK, .better = BETTER_LOWER},
    {"hit_ratio", "hits", UNIT_RATIO, .better = BETTER_NEITHER},
    {"depth_avg", "depth avg", UNIT_PLAIN, .better = BETTER_LOWER},
    {"depth_max", "depth max", UNIT_PLAIN, .better = BETTER_LOWER},
    {"fib_bytes", "memory", UNIT_BYTES, .better = BETTER_LOWER},
    {0},
};

static const struct table_column columns[] = {
    {"instructions.p50", .is_headline = true},
    {"lookup_ns.p50", .is_headline = true},
    {.path = "lookup_ns.p95"},
    {.path = "lookup_cycles.p50"},
    {.path = "hit_ratio"},
    {.path = "depth_avg"},
    {.path = "depth_max"},
    {.path = "fib_bytes"},
    {0},
};

static const struct view view = {
    .title = "Route lookups",
    .metrics = own_metrics,
    .columns = columns,
    .per_lookup = true,
};

const struct measure measure_lookup = {
    .name = "lookup",
    .view = &view,
    .needs = CAN_CONFIGURE,
    .takes_turns = true,
    .slice_ns = 5 * MILLISECOND_NS,
    .run = run,
    .count = count,
};
