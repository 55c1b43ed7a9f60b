#include "measure.h"

#include <math.h>

#include "common/memory.h"
#include "common/text.h"

extern const struct measure measure_max, measure_load, measure_throughput, measure_curve,
    measure_burst, measure_lookup, measure_flood, measure_churn, measure_connections;

const struct measure *const measures[] = {
    &measure_max,    &measure_load,  &measure_throughput, &measure_curve,       &measure_burst,
    &measure_lookup, &measure_flood, &measure_churn,      &measure_connections, NULL};

void measures_declare(void)
{
    for (size_t i = 0; measures[i]; i++)
        catalog_add(measures[i]->name, measures[i]->view);
}

const struct measure *measure_find(const char *name)
{
    struct suggestion suggestion = {.typed = name};
    for (size_t i = 0; measures[i]; i++) {
        if (strcmp(name, measures[i]->name) == 0)
            return measures[i];
        suggestion_offer(&suggestion, measures[i]->name);
    }
    failure_set("unknown value '%s'", name);
    suggestion_append(&suggestion);
    return NULL;
}

double measurement_link_pps(const struct measurement *measurement)
{
    const struct cell *cell = measurement->cell;
    struct rate link = {.unit = RATE_BPS,
                        .value = measurement->lab->link_bps * (cell->both_ways ? 2 : 1)};
    return link.value > 0
               ? rate_pps(link, shape_mean_bytes(&cell->traffic.shape, cell->table.family))
               : INFINITY;
}

void measurement_spoil(struct measurement *measurement, const char *reason)
{
    if (!measurement->spoiled)
        measurement->spoiled = format_text("%s", reason);
}

void measurement_add(struct measurement *measurement, json_t *members)
{
    json_object_update_new(measurement->metrics, members);
}

void measurement_set(struct measurement *measurement, const char *name, json_t *value)
{
    json_object_set_new(measurement->metrics, name, value);
}
