#include "load_facts.h"

#include <math.h>

#include "common/memory.h"
#include "run_trial.h"

#define STALLED_SHARE                                                          \
    0.95 /* a tester that reaches this much of the link lacks quiet, not cores \
          */

double cores_to_fill(double link_pps, double pps, size_t cores)
{
    return ceil(link_pps / pps * (double)cores);
}

/* With any loss, the limit may have been the NIC or its bus. */
static void add_cores_needed(struct measurement *measurement)
{
    const struct cell *cell = measurement->cell;
    const json_t *metrics = measurement->metrics;
    const char *limit = json_string_value(json_object_get(metrics, "limited_by"));
    double cores = cores_to_fill(measurement_link_pps(measurement),
                                 json_get_number(metrics, "offered_pps"), cell->tester_cores.count);
    if (json_get_number(metrics, "offered_pps") >=
            STALLED_SHARE * measurement_link_pps(measurement) ||
        !isfinite(cores) || cell->traffic.rate.unit != RATE_MAX || !limit ||
        strcmp(limit, "tester") != 0 || json_get_number(metrics, "lost") != 0)
        return;
    measurement_set(measurement, "tester_cores_needed", json_rounded(cores));
    if (!measurement->note)
        measurement->note = format_text(
            "at this speed for each core, it takes tester_cores=%.0f to fill the link", cores);
}

void load_facts_add(struct measurement *measurement)
{
    const struct cell *cell = measurement->cell;
    struct waits waits = trial_waits(cell, cell->duration_ns);
    measurement_add(measurement,
                    json_pack("{s:i, s:I, s:o}", "directions", cell->both_ways ? 2 : 1,
                              "wait_before_ns", (json_int_t)waits.before_ns, "wait_after_ns",
                              waits.after_ns ? json_integer(waits.after_ns) : json_null()));
    add_cores_needed(measurement);
}
