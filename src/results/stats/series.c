#include "series.h"

#include <math.h>
#include <stdlib.h>

#include "campaigns.h"
#include "common/memory.h"
#include "drift.h"
#include "results/store/baseline.h"
#include "results/store/members.h"
#include "results/store/parse.h"
#include "rounds.h"

/* `measurement` is a record, or the "baseline" of one. */
static double value_of(const json_t *measurement, const char *path)
{
    const json_t *value = member_at(json_object_get(measurement, "metrics"), path);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

static double mean_bracket(const struct result *cell, const struct metric *metric)
{
    double sum = 0, count = 0;
    for (size_t i = 0; metric->upper && i < json_array_size(cell->ok); i++) {
        const json_t *record = json_array_get(cell->ok, i);
        double width = log(value_of(record, metric->upper) / value_of(record, metric->path));
        bool is_known = isfinite(width) && width >= 0;
        sum += is_known ? width : 0;
        count += is_known;
    }
    return count > 0 ? expm1(sum / count) : 0;
}

static struct series series_with(const struct result *cell, const struct metric *metric,
                                 struct samples samples)
{
    return (struct series){.samples = samples,
                           .bracket = mean_bracket(cell, metric),
                           .is_rate = metric->unit == UNIT_PPS,
                           .is_adaptive = *result_key(cell, "precision") != '\0'};
}

struct series result_series(const struct result *cell, const struct metric *metric)
{
    return series_with(cell, metric, result_samples(cell, metric->path));
}

/* A baseline's lists serve every cell, so each list is parsed once, and `cache` owns the result. */
static struct samples cached_list(const json_t *measurement, const char *name, json_t *cache)
{
    if (!json_object_get(cache, name)) {
        size_t count;
        AUTO_FREE double *numbers = parse_slices(measurement, name, &count);
        json_object_set_new(
            cache, name,
            json_stringn_nocheck(count ? (char *)numbers : "", count * sizeof *numbers));
    }
    const json_t *bytes = json_object_get(cache, name);
    return (struct samples){(void *)json_string_value(bytes),
                            json_string_length(bytes) / sizeof(double)};
}

static struct slices slices_of(const json_t *measurement, const char *path, json_t *cache)
{
    return (struct slices){cached_list(measurement, "round", cache),
                           cached_list(measurement, path, cache)};
}

/* By rounds if there are slices, and otherwise by the whole records. */
static struct log_ratio ratio_of(const json_t *record, const char *path)
{
    const json_t *baseline = record_baseline(record);
    struct log_ratio ratio = {log(value_of(record, path) / value_of(baseline, path)), 0};
    if (!isfinite(ratio.value))
        return ratio;
    const json_t *known = json_object_get(record_cache(record), path);
    if (known)
        return (struct log_ratio){json_real_value(json_array_get(known, 0)),
                                  json_real_value(json_array_get(known, 1))};
    json_t *own = member_ensure(record_cache(record), "slices", json_object);
    json_t *shared = member_ensure(record_cache(baseline) ?: own, "baseline", json_object);
    struct slices before = slices_of(baseline, path, shared), after = slices_of(record, path, own);
    struct log_ratio sliced = slices_ratio(&before, &after);
    ratio = isnan(sliced.value) ? ratio : sliced;
    json_object_set_new(record_cache(record), path, json_pack("[ff]", ratio.value, ratio.variance));
    return ratio;
}

/* A share of the frames stops at all of them, so it does not move in proportion to its baseline's.
 * It keeps its own values, and their groups pair them. */
static struct series grouped_series(const struct result *cell, const struct metric *metric)
{
    struct series series = result_series(cell, metric);
    size_t count = 0, paired = 0;
    series.groups = allocate(series.samples.count, sizeof *series.groups);
    for (size_t i = 0; i < json_array_size(cell->ok); i++) {
        const json_t *record = json_array_get(cell->ok, i);
        if (isnan(value_of(record, metric->path)))
            continue;
        series.groups[count++] = record_group(record);
        paired += result_is_baseline(cell) || record_baseline(record);
    }
    if (2 * paired <= count)
        series.samples.count = 0;
    return series;
}

/* What each repeat would have given if the machine had held the baseline at its mean. It is empty
 * unless the cell took turns with the baseline in most repeats, and no value is zero. */
static struct series steadied_series(const struct result *cell, const struct metric *metric)
{
    AUTO(samples_free) struct samples own = result_samples(cell, metric->path);
    AUTO(samples_free) struct samples base = result_samples(cell->baseline, metric->path);
    if (!base.count || !samples_are_positive(&base) || !samples_are_positive(&own))
        return (struct series){0};
    if (metric->unit == UNIT_RATIO)
        return grouped_series(cell, metric);
    size_t records = json_array_size(cell->ok);
    struct series series =
        series_with(cell, metric, (struct samples){allocate(records, sizeof(double)), 0});
    double level = exp(samples_mean(&base, true));
    if (result_is_baseline(cell)) {
        while (series.samples.count < records)
            series.samples.values[series.samples.count++] = level;
        return series;
    }
    series.groups = allocate(records, sizeof *series.groups);
    for (size_t i = 0; i < records; i++) {
        const json_t *record = json_array_get(cell->ok, i);
        struct log_ratio ratio = ratio_of(record, metric->path);
        if (!isfinite(ratio.value))
            continue;
        series.groups[series.samples.count] = record_group(record);
        series.samples.values[series.samples.count++] = level * exp(ratio.value);
        series.slice_variance += ratio.variance;
    }
    series.slice_variance /= pow((double)series.samples.count, 2);
    if (2 * series.samples.count <= own.count)
        series.samples.count = 0;
    return series;
}

/* Returns whether they took turns. */
static bool read_pair(struct pair pair, const struct metric *metric, struct series *before,
                      struct series *after)
{
    if (pair.before->baseline == pair.after->baseline) {
        *before = steadied_series(pair.before, metric);
        *after = steadied_series(pair.after, metric);
        if (before->samples.count && after->samples.count)
            return true;
        series_free(before);
        series_free(after);
    }
    *before = result_series(pair.before, metric);
    *after = result_series(pair.after, metric);
    return false;
}

bool pair_took_turns(struct pair pair, const struct metric *metric)
{
    AUTO(series_free) struct series before = {0}, after = {0};
    return read_pair(pair, metric, &before, &after);
}

struct difference pairs_difference(const struct pair *pairs, size_t count,
                                   const struct metric *metric)
{
    AUTO_FREE struct series *sides = allocate(2 * count, sizeof *sides);
    bool may_drift = false;
    for (size_t i = 0; i < count; i++)
        may_drift |=
            !read_pair(pairs[i], metric, &sides[i], &sides[count + i]) && pair_may_drift(pairs[i]);
    struct difference difference = may_drift && count == 1
                                       ? campaigns_difference(*pairs, metric, sides, sides + 1)
                                       : difference_of(sides, sides + count, count);
    if (may_drift && count > 1)
        difference = drift_without_probes(difference);
    for (size_t i = 0; i < 2 * count; i++)
        series_free(&sides[i]);
    return difference;
}

bool result_figure_is_mean(const struct result *cell, const struct metric *metric)
{
    return metric->unit == UNIT_PPS || metric->unit == UNIT_PACKET_NS ||
           metric == result_headline(cell);
}

static struct estimate mean_figure(const struct result *cell, const struct metric *metric)
{
    AUTO(series_free) struct series own = result_series(cell, metric);
    struct estimate figure = estimate_mean(&own.samples);
    figure.high *= 1 + own.bracket;
    if (!own.samples.count || result_is_baseline(cell))
        return figure;
    AUTO(series_free) struct series steadied = steadied_series(cell, metric);
    double factor =
        steadied.samples.count ? exp(samples_mean(&steadied.samples, true)) / figure.value : 1;
    return (struct estimate){factor * figure.value, factor * figure.low, factor * figure.high};
}

struct estimate result_figure(const struct result *cell, const struct metric *metric)
{
    return metric_confine(metric, result_figure_is_mean(cell, metric)
                                      ? mean_figure(cell, metric)
                                      : result_estimate(cell, metric->path));
}

struct phrase result_figure_text(const struct result *cell, const struct metric *metric)
{
    return bounded_quantity(result_figure(cell, metric).value, metric->unit,
                            result_limit(cell, metric) != NULL);
}
