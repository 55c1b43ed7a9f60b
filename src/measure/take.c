#include "take.h"

#include <math.h>

#include "common/memory.h"
#include "destinations.h"
#include "functions.h"
#include "jitter.h"
#include "lab/paths.h"
#include "load_facts.h"
#include "profile.h"
#include "queue_spread.h"
#include "rule_hits.h"

/* A flowtable keeps in software the flows that the hardware did not take, and says so only there.
 */
static bool add_offloads(struct measurement *measurement)
{
    const struct cell *cell = measurement->cell;
    json_t *offloads = path_offloads(measurement->lab, cell);
    json_object_set_new(measurement->lab->dut_facts, "offloads", offloads);
    double ratio = json_get_number(measurement->metrics, "fast_path_ratio");
    if (cell->path->has_flows && cell->path->in_hardware && ratio > 0) {
        ratio *= json_get_number(offloads, "flows_in_hardware") /
                 json_get_number(offloads, "flows_in_flowtable");
        measurement_set(measurement, "fast_path_ratio", json_measured(ratio));
    }
    bool is_filter = cell->path->has_maps && !(ratio > 0);
    if (cell->path->set_up && !is_filter && ratio < 0.5 && !measurement->note)
        measurement->note = format_text(
            "forward=%s carried only %.0f%% of the frames%s", cell->path->name, 100 * ratio,
            cell->path->has_flows
                ? "; it takes a UDP flow from its second packet, given a route back"
                : "");
    if (cell->qdisc && cell->path->in_user_space && !measurement->note)
        measurement->note = format_text("frames sent through AF_XDP pass the qdisc by");
    if (cell->qdisc && (cell->path->program || cell->path_file) && ratio > 0 && !measurement->note)
        measurement->note =
            format_text("XDP sent %.0f%% of the frames past the qdisc", 100 * ratio);
    return offloads;
}

static bool run_measure(struct measurement *measurement)
{
    const struct cell *cell = measurement->cell;
    json_auto_t *before = queue_spread_read(measurement);
    if (!before ||
        !(cell->counts_instructions ? cell->measure->count : cell->measure->run)(measurement))
        return false;
    json_auto_t *after = queue_spread_read(measurement);
    queue_spread_add(measurement, before, after);
    note_timestamps(measurement);
    return after;
}

static bool take(struct measurement *measurement, const char *folder, unsigned repeat)
{
    const struct cell *cell = measurement->cell;
    const struct replay *replay = cell->replay ? cell_replay(cell, cell->table.family) : NULL;
    if (replay)
        measurement_set(measurement, "replay", json_incref(replay->counts));
    AUTO_FREE char *name = format_text("profiles/%zu-%u.folded", cell->index, repeat);
    return run_measure(measurement) &&
           (!cell->sends || !agent_running(&measurement->lab->dut) || add_offloads(measurement)) &&
           (!cell->profiles || (cell_is_traced(cell) ? functions_count(measurement)
                                                     : profile_take(measurement, folder, name))) &&
           rule_hits_take(measurement);
}

/* A link's speed is known only once its ports are open. `cell` is the measurement's. */
static bool fit_to_link(const struct measurement *measurement, struct cell *cell)
{
    double link_bps = measurement->lab->link_bps;
    if (cell_set_link(cell, link_bps) && link_bps == 0)
        return fail("the tester's ports report no speed; state it in the lab file, as in link = "
                    "\"10Gbps\"");
    double link_pps = measurement_link_pps(measurement);
    return cell_rate_pps(cell) <= ceil(link_pps) ||
           fail("rate=%s is more than the %.0f pps that the link carries",
                json_string_value(json_object_get(cell->params, "rate")), link_pps);
}

bool measurement_take(struct measurement *measurement, const char *folder, unsigned repeat)
{
    struct lab *lab = measurement->lab;
    const struct cell *planned = measurement->cell;
    struct cell cell = *planned;
    measurement->cell = &cell;
    measurement->folder = folder;
    measurement->repeat = repeat;
    bool taken = (!cell.sends || fit_to_link(measurement, &cell)) &&
                 take(measurement, folder, repeat) &&
                 (!lab->kind->verify || lab->kind->verify(lab));
    if (taken && cell.sends && !cell.counts_instructions && cell.lab->capabilities & CAN_RECEIVE)
        load_facts_add(measurement);
    measurement->cell = planned;
    json_object_set(measurement->metrics, "tester_latency_ns",
                    cell.sends ? json_object_get(lab->tester_facts, "latency_ns") : NULL);
    return taken;
}
