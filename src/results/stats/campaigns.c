#include "campaigns.h"

#include <gsl/gsl_cdf.h>
#include <math.h>
#include <stdlib.h>

#include "common/memory.h"
#include "drift.h"
#include "results/store/members.h"

/* A table has many rows, and few of them should get the note by chance. */
#define DISAGREEMENT_RISK 0.01

bool pair_may_drift(struct pair pair)
{
    return strcmp(pair.before->folder, pair.after->folder) != 0 &&
           strcmp(result_key(pair.before, "clock"), "instructions") != 0;
}

static double value_in(const json_t *record, const struct metric *metric)
{
    const json_t *value = member_at(json_object_get(record, "metrics"), metric->path);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

/* For each of the cell's samples, what the machine should have added to its logarithm. NULL unless
 * all have probes. */
static double *expected_of(const struct result *cell, const struct metric *metric,
                           bool uses_two_cpus)
{
    double *expected = allocate(json_array_size(cell->ok), sizeof *expected), *next = expected;
    size_t i;
    json_t *record;
    json_array_foreach(cell->ok, i, record) {
        if (isnan(value_in(record, metric)))
            continue;
        const json_t *host = json_object_get(record, "host");
        struct host_probes probes = {json_get_number(host, "nop_ns"),
                                     json_get_number(host, "round_trip_ns")};
        *next = host_slowness(probes, uses_two_cpus) * (metric->better == BETTER_HIGHER ? -1 : 1);
        if (!isfinite(*next++)) {
            free(expected);
            return NULL;
        }
    }
    return expected;
}

/* That one model of CPU is faster than another is a result, and no drift. */
static bool has_one_cpu_model(struct pair pair)
{
    return strcmp(member_text(result_machine(pair.before, "dut"), "cpu"),
                  member_text(result_machine(pair.after, "dut"), "cpu")) == 0;
}

struct difference campaigns_difference(struct pair pair, const struct metric *metric,
                                       const struct series *before, const struct series *after)
{
    struct difference plain = difference_of(before, after, 1);
    bool uses_two_cpus =
        !result_view(pair.before)->per_lookup && result_machine(pair.before, "dut");
    AUTO_FREE double *from = expected_of(pair.before, metric, uses_two_cpus);
    AUTO_FREE double *to = expected_of(pair.after, metric, uses_two_cpus);
    if (from && to && plain.logarithmic && unit_is_speed(metric->unit) && has_one_cpu_model(pair))
        return drift_with_probes(before, from, after, to);
    return drift_without_probes(plain);
}

/* One campaign's part of a pooled cell. */
struct part {
    const char *folder;
    double count, mean, squares; /* the last of the deviations from the mean */
};

/* A folder's records follow each other. Returns the number of parts. */
static size_t split_by_folder(const struct result *cell, const struct metric *metric,
                              bool logarithmic, struct part *parts)
{
    size_t count = 0, i;
    json_t *record;
    json_array_foreach(cell->ok, i, record) {
        const char *folder = record_folder(record) ?: cell->folder;
        double value = logarithmic ? log(value_in(record, metric)) : value_in(record, metric);
        if (isnan(value))
            continue;
        if (!count || strcmp(parts[count - 1].folder, folder) != 0)
            parts[count++].folder = folder;
        struct part *part = &parts[count - 1];
        double step = value - part->mean;
        part->mean += step / ++part->count;
        part->squares += step * (value - part->mean);
    }
    return count;
}

/* A one-way analysis of variance. */
static bool parts_differ(const struct part *parts, size_t count, double mean)
{
    double between = 0, within = 0, freedom = 0;
    for (const struct part *part = parts; part < parts + count; part++) {
        between += part->count * pow(part->mean - mean, 2) / (double)(count - 1);
        within += part->squares;
        freedom += part->count - 1;
    }
    return freedom > 0 &&
           (within == 0 || gsl_cdf_fdist_Q(between / (within / freedom), (double)(count - 1),
                                           freedom) < DISAGREEMENT_RISK);
}

char *result_disagreement(const struct result *cell, double threshold)
{
    const struct metric *metric = json_array_size(cell->ok) > 2 ? result_headline(cell) : NULL;
    if (!metric)
        return NULL;
    AUTO(samples_free) struct samples samples = result_samples(cell, metric->path);
    AUTO_FREE struct part *parts = allocate(samples.count, sizeof *parts);
    bool logarithmic = samples_are_positive(&samples);
    size_t count = split_by_folder(cell, metric, logarithmic, parts);
    const struct part *least = parts, *most = parts;
    for (const struct part *part = parts; part < parts + count; part++) {
        least = part->mean < least->mean ? part : least;
        most = part->mean > most->mean ? part : most;
    }
    double low = logarithmic ? exp(least->mean) : least->mean;
    double high = logarithmic ? exp(most->mean) : most->mean;
    if (!(high - low > threshold * fabs(high)) ||
        !parts_differ(parts, count, samples_mean(&samples, logarithmic)))
        return NULL;
    return format_text("These %zu campaigns disagree: %s is %s in %s, and %s in %s.", count,
                       metric_noun(metric), quantity(low, metric->unit).text, least->folder,
                       quantity(high, metric->unit).text, most->folder);
}
