#include "lab_share.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <sys/param.h>

#include "common/memory.h"
#include "lab/paths.h"
#include "measure/measure.h"
#include "plan/keys.h"
#include "plan/resolve.h"

#define DURATION_NS_MAX (200 * MILLISECOND_NS)

/* The keys that the lab's own work depends on, beside those of the boot. */
static const char *const kept_keys[] = {"measure",   "family",   "size",
                                        "direction", "xdp_mode", "rate"};

bool lab_share_cell(const struct cell *cell, struct cell *lab_only)
{
    if (!cell->sends || !cell->measure->slice_ns || cell->counts_instructions ||
        !(cell->lab->capabilities & CAN_CONFIGURE) || cell->lab->file || !cell->shortcuts ||
        !cell->path->lab_share || cell->egress > 1 || !links_are_plain(&cell->links) ||
        cell->replay)
        return false;
    double duration_us = (double)MIN(cell->duration_ns, DURATION_NS_MAX) / 1e3;
    json_auto_t *given = json_pack("{s:s, s:o}", "forward", cell->path->lab_share, "duration",
                                   json_sprintf("%.0fus", duration_us));
    for (size_t i = 0; i < COUNT_OF(kept_keys); i++)
        json_object_set(given, kept_keys[i], json_object_get(cell->params, kept_keys[i]));
    const char *name;
    json_t *value;
    json_object_foreach(cell->params, name, value)
        if (key_find(name)->cost == COST_BOOT)
            json_object_set(given, name, value);
    return cell_resolve(given, lab_only);
}

static double slice_ns(const json_t *slices, size_t index)
{
    const json_t *value = json_array_get(json_object_get(slices, "ns_per_packet"), index);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

/* The slices of a group all begin in the same round. */
void lab_share_add(json_t *record, const json_t *lab_only)
{
    const json_t *own = json_object_get(record, "slices");
    const json_t *others = json_object_get(lab_only, "slices");
    size_t rounds = json_array_size(json_object_get(others, "round")), count = 0;
    AUTO_FREE double *shares = allocate(rounds, sizeof *shares);
    for (size_t i = 0; i < rounds; i++) {
        shares[count] = slice_ns(others, i) / slice_ns(own, i);
        count += isfinite(shares[count]);
    }
    json_t *metrics = json_object_get(record, "metrics");
    double share = count ? MIN(1, gsl_stats_median(shares, 1, count)) : NAN;
    json_object_set_new(metrics, "lab_ns_per_packet",
                        json_rounded(share * json_get_number(metrics, "ns_per_packet")));
}
