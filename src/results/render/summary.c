#include "summary.h"

#include <math.h>

#include "common/memory.h"
#include "results/stats/series.h"
#include "results/store/folder.h"
#include "results/store/members.h"
#include "results/store/parse.h"

struct merge {
    const struct result *cell;
    const json_t *typical; /* the metrics of the typical repeat */
    json_t *intervals;
};

static json_t *merge_values(const struct merge *merge, const char *path, const json_t *values);

/* A cause that a repeat does not name took none of its frames. */
static json_t *merge_objects(const struct merge *merge, const char *path, const json_t *objects)
{
    json_auto_t *absent = strcmp(path, "drops") == 0 ? json_integer(0) : json_null();
    json_auto_t *values = json_array();
    json_t *merged = json_object(), *object, *unused;
    size_t i;
    const char *key;
    json_array_foreach(objects, i, object) {
        json_object_foreach(object, key, unused) {
            if (json_object_get(merged, key) || (!*path && is_deferred_list(key)))
                continue;
            json_array_clear(values);
            for (size_t j = 0; j < json_array_size(objects); j++)
                if (json_is_object(json_array_get(objects, j)))
                    json_array_append(values,
                                      json_object_get(json_array_get(objects, j), key) ?: absent);
            AUTO_FREE char *longer = join_path(path, key);
            json_object_set_new_nocheck(merged, key, merge_values(merge, longer, values));
        }
    }
    return merged;
}

static json_t *exact_number(double value)
{
    bool whole = value == floor(value) && fabs(value) < 0x1p53;
    return whole ? json_integer((json_int_t)value) : json_measured(value);
}

static json_t *merge_numbers(const struct merge *merge, const char *path, const json_t *values)
{
    AUTO(samples_free)
    struct samples samples = {allocate(json_array_size(values), sizeof(double)), 0};
    for (size_t i = 0; i < json_array_size(values); i++)
        if (json_is_number(json_array_get(values, i)))
            samples.values[samples.count++] = json_number_value(json_array_get(values, i));
    struct estimate estimate = metric_confine(metric_at(path), estimate_median(&samples));
    if (!isnan(estimate.low))
        json_object_set_new_nocheck(
            merge->intervals, path,
            json_pack("[oo]", exact_number(estimate.low), exact_number(estimate.high)));
    return exact_number(estimate.value);
}

static json_t *merge_values(const struct merge *merge, const char *path, const json_t *values)
{
    json_t *first = json_null();
    for (size_t i = 0; i < json_array_size(values) && json_is_null(first); i++)
        first = json_array_get(values, i);
    if (json_is_number(first))
        return merge_numbers(merge, path, values);
    if (json_is_object(first) && strcmp(path, "histogram") != 0)
        return merge_objects(merge, path, values);
    json_t *typical = member_at(merge->typical, path);
    return json_incref(typical && !json_is_null(typical) ? typical : first);
}

/* Lists the metrics that are only lower bounds, and makes each one's limiter say why. */
static json_t *mark_lower_bounds(const struct result *cell, json_t *merged)
{
    json_t *paths = json_array();
    for (const struct metric *metric = all_metrics; metric < all_metrics + metric_count; metric++) {
        if (!metric->limiter || !json_is_number(member_at(merged, metric->path)))
            continue;
        const char *limit = result_limit(cell, metric);
        if (limit) {
            json_array_append_new(paths, json_string(metric->path));
            json_object_set_new(merged, metric->limiter, json_string(limit));
        }
    }
    return paths;
}

static json_t *list_means(const struct result *cell)
{
    json_t *means = json_object();
    const struct table_column *column = result_view(cell)->columns;
    for (; column && column->path; column++) {
        const struct metric *metric = metric_at(column->path);
        if (!result_has(cell, metric->path) || !result_figure_is_mean(cell, metric))
            continue;
        struct estimate mean = result_figure(cell, metric);
        json_object_set_new(means, metric->path,
                            json_pack("[ooo]", exact_number(mean.value), exact_number(mean.low),
                                      exact_number(mean.high)));
    }
    return means;
}

static json_t *list_left_out(const struct result *cell)
{
    json_t *list = json_array(), *record;
    size_t i;
    json_array_foreach(cell->records, i, record)
        if (!member_is(record, "status", "ok"))
            json_array_append_new(list, json_pack("{si ss sO?}", "repeat", record_repeat(record),
                                                  "status", member_text(record, "status"), "reason",
                                                  json_object_get(record, "reason")));
    return list;
}

json_t *result_summary(const struct result *cell)
{
    json_auto_t *repeats = json_array();
    for (size_t i = 0; i < json_array_size(cell->ok); i++)
        json_array_append(repeats, json_object_get(json_array_get(cell->ok, i), "metrics"));
    struct merge merge = {cell, result_typical_metrics(cell), json_object()};
    json_t *merged = merge_objects(&merge, "", repeats);
    const char *status = result_status(cell);
    /* clang-format off */
    return json_pack("{so sO ss ss? ss? so sI so sb so so so so sO? sO?}",
        "cell", cell->index == NO_CELL ? json_null() : json_integer(cell->index),
        "params", cell->params,
        "status", status,
        "reason", result_last_text(cell, status, "reason"),
        "note", result_note(cell),
        "input_notes", json_incref(result_input_notes(cell)) ?: json_array(),
        "n", (json_int_t)json_array_size(cell->ok),
        "left_out", list_left_out(cell),
        "emulated", result_is_emulated(cell),
        "lower_bounds", mark_lower_bounds(cell, merged),
        "metrics", merged,
        "intervals", merge.intervals,
        "means", list_means(cell),
        "dut", result_machine(cell, "dut"),
        "tester", result_machine(cell, "tester"));
    /* clang-format on */
}
