#include "axes.h"

#include "common/memory.h"
#include "common/text.h"
#include "results/render/labels.h"
#include "results/stats/function_counts.h"
#include "results/store/members.h"

static json_t *describe_value(const char *value, json_t *text)
{
    json_t *description = json_pack("{ss sO}", "value", value, "text", text);
    const char *colon = strrchr(value, ':'), *digits = colon ? colon + 1 : value;
    double number;
    const char *unit = scan_scaled(digits, &number);
    if (unit && (!*unit || strcmp(unit, "pps") == 0))
        json_object_update_new(description,
                               json_pack("{so ss%}", "number", json_measured(number), "kind", value,
                                         (size_t)(colon ? colon - value : 0)));
    return description;
}

static json_t *describe_cost(const struct finding *finding)
{
    struct estimate cost = finding_cost(finding);
    return json_pack("[ooo]", json_measured(cost.value), json_measured(cost.low),
                     json_measured(cost.high));
}

static json_t *list_changes(const struct section *section, const struct comparison *comparison)
{
    json_t *changes = json_array();
    for (size_t i = 0; i < comparison->count; i++) {
        const struct finding *finding = &comparison->findings[i];
        if (finding->metric)
            json_array_append_new(
                changes, json_pack("{sI sI ss ss so so*}", "before",
                                   (json_int_t)(finding->pair.before - section->cells), "after",
                                   (json_int_t)(finding->pair.after - section->cells), "metric",
                                   finding->metric->path, "verdict", finding_direction(finding),
                                   "cost", describe_cost(finding), "functions",
                                   pair_function_changes(finding->pair)));
    }
    return changes;
}

static json_t *changes_along(const struct section *section, const char *key)
{
    for (size_t i = 0; i < section->contrast_count; i++)
        if (strcmp(section->contrasts[i].key, key) == 0)
            return list_changes(section, &section->contrasts[i].comparison);
    return json_array();
}

json_t *section_axes(const struct section *section)
{
    json_t *axes = json_array(), *texts, *text;
    const char *key, *value;
    json_object_foreach(section->axes, key, texts) {
        json_t *values = json_array();
        json_object_foreach(texts, value, text)
            json_array_append_new(values, describe_value(value, text));
        json_array_append_new(
            axes, json_pack("{ss ss sb so so}", "key", key, "title", axis_title(section->axes, key),
                            "free", json_object_get(section->free_axes, key) != NULL, "values",
                            values, "changes", changes_along(section, key)));
    }
    return axes;
}
