#include "jitter.h"

#include <math.h>

#include "common/memory.h"
#include "model/lab_file.h"
#include "results/store/members.h"

/* Of several streams or ports, the one with the widest PDV. */
static json_t *worst_jitter(const struct trial *trial)
{
    json_t *worst = json_null();
    for (size_t i = 0; i < trial->part_count; i++) {
        json_auto_t *jitter = jitter_json(&trial->parts[i].latency);
        if (json_is_null(worst) || json_get_number(jitter, "pdv") > json_get_number(worst, "pdv")) {
            json_decref(worst);
            worst = json_incref(jitter);
        }
    }
    return worst;
}

json_t *trial_hardware_latency(const struct trial *trial)
{
    double ns[LATENCY_QUANTILES];
    latency_quantiles(&trial->probes.latency, ns);
    return latency_json(ns);
}

json_t *trial_timings(const struct trial *trial)
{
    const struct probe_report *probes = &trial->probes;
    json_t *timings = json_pack("{s:o}", "jitter_ns", worst_jitter(trial));
    if (probes->sent)
        json_object_update_new(
            timings,
            json_pack("{s:o, s:o, s:{s:I, s:I, s:I, s:I, s:I, s:o}}", "hardware_latency_ns",
                      trial_hardware_latency(trial), "hardware_jitter_ns",
                      jitter_json(&probes->latency), "probes", "sent", (json_int_t)probes->sent,
                      "departed", (json_int_t)probes->departed, "returned",
                      (json_int_t)probes->returned, "stamped", (json_int_t)probes->stamped, "timed",
                      (json_int_t)probes->timed, "clock_error_ns",
                      json_rounded(probes->timed ? (double)probes->clock_error_ns : NAN)));
    return timings;
}

void note_timestamps(struct measurement *measurement)
{
    const struct lab *lab = measurement->lab;
    if (!measurement->cell->hardware_timestamps || measurement->note)
        return;
    if (!json_is_object(member_at(measurement->metrics, "hardware_latency_ns")) &&
        !json_is_object(member_at(measurement->metrics, "hardware_latency_at.10")))
        measurement->note = format_text("timestamps=hardware timed no probe in this measure=%s",
                                        measurement->cell->measure->name);
    else if (strcmp(lab->probes, "ethernet") == 0 && lab->kind->file->has_dut)
        measurement->note = format_text("the NICs time PTP only over Ethernet, so the DUT bridged "
                                        "the probes and did not route them");
}
