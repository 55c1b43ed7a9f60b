#include "acceptance.h"

#include <sys/param.h>

#include "common/memory.h"
#include "common/stop.h"
#include "judgement.h"
#include "lab/cabled.h"
#include "lab/router.h"
#include "lab/testbed.h"
#include "measure/destinations.h"
#include "measure/queue_spread.h"
#include "measure/run_trial.h"

#define TRIAL_NS_MAX SECOND_NS
#define LIGHT_PPS 2000

static struct check_output output_of(const struct acceptance *acceptance, const char *check)
{
    return (struct check_output){acceptance->findings, acceptance->machine, check};
}

static bool has_dut(const struct lab_kind *kind)
{
    return kind->file && kind->file->has_dut;
}

/* One trial, never repeated, so that the counters around it are its own. */
static bool observe(struct measurement *measurement, double rate_pps, struct observation *seen)
{
    const struct cell *cell = measurement->cell;
    struct trial_plan plan = {.rate_pps = rate_pps,
                              .duration_ns = MIN(cell->duration_ns, TRIAL_NS_MAX)};
    struct counters before, moved;
    if (!destinations_load(measurement->lab, cell, &measurement->lab->tester))
        return false;
    json_auto_t *queues_before = queue_spread_read(measurement);
    if (!queues_before || !counters_read(measurement, &before) ||
        !trial_run(measurement, plan, &seen->trial) ||
        !counters_read_moved(measurement, &before, &moved))
        return false;
    json_auto_t *queues_after = queue_spread_read(measurement);
    measurement_add(measurement, trial_metrics(&seen->trial));
    queue_spread_add(measurement, queues_before, queues_after);
    seen->dut_received = moved.dut.links[SIDE_IN].rx_packets;
    seen->dut_sent = moved.dut.links[SIDE_OUT].tx_packets;
    seen->link_pps = measurement_link_pps(measurement);
    seen->metrics = measurement->metrics;
    return queues_after;
}

/* Returns what it saw, which the caller frees; or NULL, after a finding. */
static struct observation *run(const struct acceptance *acceptance, const char *check,
                               struct lab *lab, const struct cell *cell, double rate_pps)
{
    struct cell one_way = *cell;
    one_way.both_ways = one_way.replies = false;
    struct measurement measurement = {.lab = lab, .cell = &one_way, .metrics = json_object()};
    struct observation *seen = allocate(1, sizeof *seen);
    if (!observe(&measurement, rate_pps, seen)) {
        struct check_output output = output_of(acceptance, check);
        finding_add(&output, HEALTH_PROBLEM, NULL, "%s", failure_message());
        free(seen);
        seen = NULL;
    }
    json_object_set_new(acceptance->runs, check,
                        json_pack("{s:o, s:O?, s:o?}", "metrics", measurement.metrics, "tester",
                                  lab->tester_facts, "dut", router_describe(lab)));
    free(measurement.note);
    return seen;
}

static void check_full_load(const struct acceptance *acceptance, struct lab *lab,
                            const struct cell *cell)
{
    struct check_output output =
        output_of(acceptance, has_dut(cell->lab) ? "overload" : "line-rate");
    AUTO_FREE struct observation *seen = run(acceptance, output.check, lab, cell, 0);
    if (seen)
        (has_dut(cell->lab) ? judge_overload : judge_line_rate)(&output, seen);
}

void accept_running_lab(const struct acceptance *acceptance, struct lab *lab,
                        const struct cell *cell)
{
    struct check_output counters = output_of(acceptance, "counters");
    struct check_output queues = output_of(acceptance, "queues");
    AUTO_FREE struct observation *light = run(acceptance, counters.check, lab, cell, LIGHT_PPS);
    if (!light)
        return;
    judge_counters(&counters, light);
    judge_queues(&queues, light, cell->tester_cores.count);
    check_full_load(acceptance, lab, cell);
}

static void check_timed_load(const struct acceptance *acceptance, struct lab *lab,
                             const struct cell *cell)
{
    struct check_output output = output_of(acceptance, "timestamps");
    AUTO_FREE struct observation *seen = run(acceptance, output.check, lab, cell, LIGHT_PPS);
    if (seen)
        judge_timestamps(&output, seen);
}

static void in_new_lab(const struct acceptance *acceptance, const char *name,
                       const struct cell *cell,
                       void (*check)(const struct acceptance *, struct lab *, const struct cell *))
{
    AUTO(testbed_free) struct testbed testbed = {0};
    struct check_output output = output_of(acceptance, name);
    if (stop_requested() || !testbed_reserve(&testbed, cell))
        return;
    testbed_arrange(&testbed, &cell, 1, 1);
    if (lab_make_ready(testbed.labs[0], cell))
        check(acceptance, testbed.labs[0], cell);
    else
        finding_add(&output, failure_is_unsupported() ? HEALTH_LACKING : HEALTH_PROBLEM, NULL, "%s",
                    failure_message());
}

void accept_other_labs(const struct acceptance *acceptance, const struct cell *cell)
{
    const struct lab_file *file = cell->lab->file;
    struct check_output line_rate = output_of(acceptance, "line-rate");
    struct cell other = *cell;
    if (has_dut(cell->lab) && file->loop) {
        AUTO_FREE char *name = format_text("tester.loop of %s", file->path);
        struct lab_file looped = {.path = name,
                                  .isolated = file->isolated,
                                  .tester = file->tester,
                                  .program = file->program};
        looped.tester.ports = file->loop;
        other.lab = cabled_add(&looped);
        in_new_lab(acceptance, line_rate.check, &other, check_full_load);
    } else if (has_dut(cell->lab)) {
        finding_add(&line_rate, HEALTH_UNKNOWN,
                    "$EDITOR LAB.lua # add tester.loop, or use looped.lua",
                    "it takes two ports that are cabled to each other");
    }
    other = *cell;
    other.hardware_timestamps = true;
    if (file)
        in_new_lab(acceptance, "timestamps", &other, check_timed_load);
}
