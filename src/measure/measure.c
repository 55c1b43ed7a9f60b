#include "measure.h"

#include "common/memory.h"
#include "common/text.h"

static const struct measure *const measures[] = {
    &measure_max,   &measure_load,   &measure_throughput, &measure_curve,
    &measure_burst, &measure_lookup, &measure_flood,      &measure_churn};

const struct measure *measure_find(const char *name)
{
    struct suggestion suggestion = {.typed = name};
    for (size_t i = 0; i < COUNT_OF(measures); i++) {
        if (strcmp(name, measures[i]->name) == 0)
            return measures[i];
        suggestion_offer(&suggestion, measures[i]->name);
    }
    failure_set("unknown value '%s'; did you mean '%s'?", name, suggestion.nearest);
    return NULL;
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
