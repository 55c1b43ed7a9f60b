#include "slices.h"

#include <math.h>
#include <sys/param.h>

#include "common/memory.h"
#include "common/stop.h"
#include "destinations.h"
#include "lab/lifecycle.h"
#include "run_trial.h"

enum { SLICES_MAX = 500, SPARE_ROUNDS = 4, LEAD_INS_IN_A_SLICE = 3 };

static bool has_peers(const struct measurement *measurement)
{
    return measurement->turn && measurement->turn->has_peers;
}

/* Meanwhile, the failure of a cell that shares the router may have taken that down. */
static bool await_turn(struct measurement *measurement, enum turn_state state)
{
    struct lab *lab = measurement->lab;
    const struct cell *cell = measurement->cell;
    if (!measurement->turn)
        return true;
    turn_end(measurement->turn, state);
    lab->dut.erred = false;
    if (stop_requested())
        return fail("interrupted");
    return lab->identity || (lab_make_ready(lab, cell) &&
                             destinations_load(lab, cell, cell->sends ? &lab->tester : &lab->dut));
}

bool trial_await_turn(struct measurement *measurement, double rate_pps)
{
    struct trial_plan plan = {.rate_pps = rate_pps, .duration_ns = measurement->cell->warmup_ns};
    struct trial unused;
    return await_turn(measurement, TURN_WANTED) &&
           (!has_peers(measurement) || !measurement->turn->was_idle || !plan.duration_ns ||
            trial_run(measurement, plan, &unused));
}

struct slicing slicing_of(const struct measurement *measurement)
{
    const struct cell *cell = measurement->cell;
    /* A router on this machine is sliced even alone, since the machine is probed between turns. */
    bool is_local =
        measurement->turn && cell->lab->capabilities & CAN_CONFIGURE && !cell->lab->file;
    if (!(has_peers(measurement) || is_local) || cell->counts_instructions || !cell->shortcuts)
        return (struct slicing){1, cell->duration_ns, 0};
    /* A guest may hold a frame for a while, so it needs longer to show its rate. */
    int64_t slack_ns = cell->sends ? measurement->lab->slack_ns : 0;
    int64_t count =
        MAX(1, MIN(cell->duration_ns / (cell->measure->slice_ns + slack_ns), SLICES_MAX));
    int64_t slice_ns = cell->duration_ns / count;
    return (struct slicing){(unsigned)count, slice_ns, slice_ns / LEAD_INS_IN_A_SLICE};
}

/* Every list has an item for each round. */
static void keep(json_t *slices, unsigned round, json_t *values)
{
    const char *path;
    json_t *item, *rounds = json_object_get(slices, "round");
    json_object_foreach(values, path, item)
        if (!json_object_get(slices, path))
            json_object_set_new(slices, path, json_array());
    json_object_foreach(slices, path, item) {
        while (json_array_size(item) < json_array_size(rounds))
            json_array_append_new(item, json_null());
        if (item != rounds)
            json_array_append(item, json_object_get(values, path) ?: json_null());
    }
    json_array_append_new(rounds, json_integer(round));
}

bool slices_take(struct measurement *measurement, take_slice *take, void *context, unsigned *good)
{
    struct slicing slicing = slicing_of(measurement);
    json_auto_t *slices = json_pack("{s:[]}", "round");
    *good = 0;
    for (unsigned taken = 0; *good < slicing.count && taken < 2 * slicing.count + SPARE_ROUNDS;
         taken++) {
        json_auto_t *values = json_object();
        if (!await_turn(measurement, taken ? TURN_WANTED : TURN_AT_BARRIER) ||
            !take(context, &slicing, values))
            return false;
        *good += json_object_size(values) > 0;
        keep(slices, measurement->turn ? measurement->turn->round : 0, values);
    }
    if (slicing.count > 1)
        measurement->slices = json_incref(slices);
    return await_turn(measurement, TURN_AT_BARRIER); /* what follows is too long for a round */
}
