/* measure=lookup: how long the DUT's kernel takes to look a route up. It sends no frames. */
#include <math.h>

#include "common/memory.h"
#include "destinations.h"
#include "host/progress.h"
#include "instructions.h"
#include "packet/addresses.h"
#include "routes/depth.h"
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

static bool add_timings(struct measurement *measurement, const json_t *report)
{
    AUTO(timings_free) struct timings lookups = timings_read(json_object_get(report, "lookups"));
    AUTO(timings_free) struct timings harness = timings_read(json_object_get(report, "harness"));
    if (!lookups.count || !harness.count)
        return fail("the DUT timed no lookup");
    lookups.step_ns = harness.step_ns = fmin(
        timings_step(&lookups), timings_step(&harness) > 1 ? timings_step(&harness) : INFINITY);
    double harness_ns = timings_quantile(&harness, 0.5);
    struct distribution ns =
        net_of_harness(&lookups, harness_ns, json_get_number(report, "max_ns"));
    measurement_add(measurement,
                    json_pack("{s:o, s:o, s:o, s:f, s:o, s:f, s:o}", "lookup_ns",
                              distribution_json(&ns, 1), "lookup_cycles",
                              distribution_json(&ns, json_get_number(report, "cycles_per_ns")),
                              "harness_ns", tenths(harness_ns), "clock_step_ns", lookups.step_ns,
                              "lookups", json_rounded(lookups.total), "hit_ratio",
                              json_get_number(report, "hits") / lookups.total, "histogram",
                              histogram_json(&lookups, harness_ns, ns.min)));
    return true;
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

static bool run(struct measurement *measurement)
{
    struct lab *lab = measurement->lab;
    const struct cell *cell = measurement->cell;
    if (!destinations_load(lab, cell, &lab->dut) ||
        (cell->counts_instructions && !instructions_prepare(lab)))
        return false;
    struct stream_request stream = stream_of(measurement, &cell->traffic);
    json_t *members = address_pair_pack(&stream.sources, lab->space.family, &stream.destinations);
    json_add_count(members, "flows", (int64_t)stream.shape.flows);
    json_object_update_new(members,
                           json_pack("{s:i, s:i, s:b, s:I, s:I}", "cpu", lab->dut_cpu, "family",
                                     lab->space.family, "folded", lab->space.folded, "warmup_ns",
                                     (json_int_t)cell->warmup_ns, "duration_ns",
                                     (json_int_t)cell->duration_ns));
    if (cell->counts_instructions) /* the least that the agent does, and so always the same */
        json_object_update_new(members, json_pack("{s:i, s:i, s:i}", "warmup_ns", 0, "duration_ns",
                                                  0, "passes", INSTRUCTION_PASSES));
    progress_activity("timing lookups");
    json_auto_t *report =
        agent_request(&lab->dut, (struct request){"lookup", members,
                                                  .lasts_ns = cell->warmup_ns + cell->duration_ns});
    if (!report || !(cell->counts_instructions ? add_counts : add_timings)(measurement, report))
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
    .run = run,
    .count = run,
};
