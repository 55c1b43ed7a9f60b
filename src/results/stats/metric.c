#include "metric.h"

#include <math.h>

#include "common/memory.h"
#include "common/text.h"
#include "results/store/members.h"

const struct metric *metric_find(const char *name)
{
    AUTO_FREE char *median = format_text("%s.p50", name);
    struct suggestion suggestion = {.typed = name};
    for (const struct metric *metric = all_metrics; metric < all_metrics + metric_count; metric++) {
        if (metric->better == BETTER_NEITHER)
            continue;
        if (strcmp(metric->path, name) == 0 || strcmp(metric->path, median) == 0)
            return metric;
        suggestion_offer(&suggestion, metric->path);
    }
    failure_set("'%s' is not a metric that can be better or worse", name);
    suggestion_append(&suggestion);
    return NULL;
}

static const json_t *repeat_value(const struct result *cell, size_t repeat, const char *path)
{
    return member_at(json_object_get(json_array_get(cell->ok, repeat), "metrics"), path);
}

bool result_has(const struct result *cell, const char *path)
{
    for (size_t i = 0; i < json_array_size(cell->ok); i++)
        if (json_is_number(repeat_value(cell, i, path)))
            return true;
    return false;
}

const struct view *result_view(const struct result *cell)
{
    return view_of(member_text(cell->params, "measure"));
}

bool results_drop_on_purpose(const struct result *cells, size_t count)
{
    for (const struct result *cell = cells; cell < cells + count; cell++)
        if (result_estimate(cell, "processed_pps").value >
            1.02 * result_estimate(cell, "forwarded_pps").value)
            return true;
    return false;
}

bool column_is_shown(const struct table_column *column, const struct result *cell, bool any_drops)
{
    if (strcmp(column->path, "fast_path_ratio") == 0)
        return *member_text(cell->params, "forward") &&
               !member_is(cell->params, "forward", "stack") &&
               !member_is(cell->params, "forward", "xdp-blocklist");
    if (strcmp(column->path, "processed_pps") == 0) /* where it is no copy of the forwarding rate */
        return any_drops;
    if (column->only_with)
        return column_is_shown(&(struct table_column){.path = column->only_with}, cell, any_drops);
    return !(column->replaced_by && result_has(cell, column->replaced_by));
}

const struct metric *result_headline(const struct result *cell)
{
    const struct table_column *column = result_view(cell)->columns;
    for (; column && column->path; column++)
        if (column->is_headline && result_has(cell, column->path))
            return metric_at(column->path);
    return NULL;
}

struct samples result_samples(const struct result *cell, const char *path)
{
    struct samples samples = {.values = allocate(json_array_size(cell->ok), sizeof(double))};
    for (size_t i = 0; i < json_array_size(cell->ok); i++) {
        const json_t *value = repeat_value(cell, i, path);
        if (json_is_number(value))
            samples.values[samples.count++] = json_number_value(value);
    }
    return samples;
}

struct estimate result_estimate(const struct result *cell, const char *path)
{
    AUTO(samples_free) struct samples samples = result_samples(cell, path);
    return estimate_median(&samples);
}

const char *result_limit(const struct result *cell, const struct metric *metric)
{
    for (size_t i = 0; metric->limiter && i < json_array_size(cell->ok); i++) {
        const char *limit = json_string_value(repeat_value(cell, i, metric->limiter));
        if (limit && (strcmp(limit, "tester") == 0 || strcmp(limit, "link") == 0))
            return limit;
    }
    return NULL;
}

struct estimate metric_confine(const struct metric *metric, struct estimate estimate)
{
    if (metric && metric->unit == UNIT_RATIO && estimate.high > 1)
        estimate.high = fmax(1, estimate.value);
    return estimate;
}

bool result_figure_is_emulated(const struct result *cell, const struct metric *metric)
{
    return (!metric || strcmp(metric->path, "instructions.p50") != 0) && result_is_emulated(cell);
}

json_t *result_typical_record(const struct result *cell)
{
    const struct metric *headline = json_array_size(cell->ok) > 1 ? result_headline(cell) : NULL;
    double median = headline ? result_estimate(cell, headline->path).value : 0, least = INFINITY;
    size_t typical = 0;
    for (size_t i = 0; headline && i < json_array_size(cell->ok); i++) {
        const json_t *value = repeat_value(cell, i, headline->path);
        if (json_is_number(value) && fabs(json_number_value(value) - median) < least) {
            least = fabs(json_number_value(value) - median);
            typical = i;
        }
    }
    return json_array_get(cell->ok, typical);
}

json_t *result_typical_metrics(const struct result *cell)
{
    return json_object_get(result_typical_record(cell), "metrics");
}

bool result_recovery_is_partial(const struct result *cell)
{
    for (size_t i = 0; i < json_array_size(cell->ok); i++)
        if (json_is_null(repeat_value(cell, i, "recovery_ms")))
            return result_has(cell, "recovery_ms");
    return false;
}

const char *result_note(const struct result *cell)
{
    const char *last = result_last_text(cell, "ok", "note");
    const char *typical = last ? member_text(result_typical_record(cell), "note") : "";
    return *typical ? typical : last;
}
