#include "difference.h"

#include <gsl/gsl_cdf.h>
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "common/memory.h"

/* Stopping once the interval is narrow favors spreads that are small by luck, and would double the
 * false verdicts. A variance that is larger by this many repeats' worth makes up for that. */
enum { STOPPING_PENALTY = 4 };

/* A sample's deviation from its mean, scaled so that the squares add up to the mean's variance. */
struct residual {
    uint64_t group;
    double value;
};

struct residuals {
    struct residual *items;
    size_t count;
    double variance, squares; /* if they were independent, for Satterthwaite's formula */
};

void series_free(struct series *series)
{
    samples_free(&series->samples);
    free(series->groups);
}

static int by_group(const void *left, const void *right)
{
    const struct residual *a = left, *b = right;
    return (a->group > b->group) - (a->group < b->group);
}

/* Residuals of one group are added before they are squared, so what they share cancels. */
static double grouped_variance(struct residual *items, size_t count, bool *any_shared)
{
    qsort(items, count, sizeof *items, by_group);
    double variance = 0, sum = 0;
    for (size_t i = 0; i < count; i++) {
        sum += items[i].value;
        if (i + 1 < count && items[i].group && items[i].group == items[i + 1].group) {
            *any_shared = true;
        } else {
            variance += sum * sum;
            sum = 0;
        }
    }
    return variance;
}

static void add_residuals(struct residuals *all, const struct series *series, double weight,
                          bool logarithmic)
{
    double count = (double)series->samples.count, variance = 0;
    double mean = samples_mean(&series->samples, logarithmic);
    double scale = weight / sqrt(count * (count - 1));
    if (series->is_adaptive)
        scale *= sqrt(1 + STOPPING_PENALTY / count);
    for (size_t i = 0; i < series->samples.count; i++) {
        double value = series->samples.values[i];
        double residual = scale * ((logarithmic ? log(value) : value) - mean);
        all->items[all->count++] =
            (struct residual){series->groups ? series->groups[i] : 0, residual};
        variance += residual * residual;
    }
    all->variance += variance;
    all->squares += variance * variance / (count - 1);
}

/* Returns the mean of one side's cells, and how much each of them weighs in it. Costs add up and
 * rates don't, so rates are averaged as their reciprocals. */
static double weigh(const struct series *cells, size_t count, bool logarithmic, double *weights)
{
    double total = 0, sign = cells->is_rate ? -1 : 1;
    for (size_t i = 0; i < count; i++) {
        double mean = samples_mean(&cells[i].samples, logarithmic);
        total += weights[i] = logarithmic ? exp(sign * mean) : mean;
    }
    for (size_t i = 0; i < count; i++)
        weights[i] = logarithmic ? weights[i] / total : 1 / (double)count;
    return logarithmic ? sign * log(total / (double)count) : total / (double)count;
}

static double bracket_width(const struct series *series, bool logarithmic)
{
    return logarithmic ? log1p(series->bracket)
                       : series->bracket * samples_mean(&series->samples, false);
}

/* A few repeats may agree by luck, but a difference is known no better than its slices allow. The
 * floor is at half of that, since Student's factor already allows for most such luck. */
static double least_variance(const struct series *before, const struct series *after)
{
    double a = before->slice_variance, b = after->slice_variance;
    return (a > 0 && b > 0 ? fmin(a, b) : a + b) / 2;
}

/* Student's paired interval if any cells took turns, and otherwise Welch's. Pairs of one repeat may
 * share a router or a state of the machine, so more of them give no more degrees of freedom. */
struct difference difference_of(const struct series *before, const struct series *after,
                                size_t count)
{
    size_t samples = 0, repeats = SIZE_MAX;
    bool logarithmic = true, paired = false;
    for (size_t i = 0; i < count; i++) {
        logarithmic &=
            samples_are_positive(&before[i].samples) && samples_are_positive(&after[i].samples);
        samples += before[i].samples.count + after[i].samples.count;
        repeats = MIN(repeats, MIN(before[i].samples.count, after[i].samples.count));
    }
    AUTO_FREE double *weights = allocate(2 * count, sizeof *weights);
    struct difference difference = {logarithmic, weigh(before, count, logarithmic, weights),
                                    weigh(after, count, logarithmic, weights + count),
                                    .repeats = repeats};
    AUTO_FREE struct residual *items = allocate(samples, sizeof *items);
    struct residuals all = {.items = items};
    double least = 0;
    for (size_t i = 0; i < count; i++) {
        double left = weights[i], right = weights[count + i];
        add_residuals(&all, &before[i], -left, logarithmic);
        add_residuals(&all, &after[i], right, logarithmic);
        difference.below += left * bracket_width(&before[i], logarithmic);
        difference.above += right * bracket_width(&after[i], logarithmic);
        least += logarithmic ? left * right * least_variance(&before[i], &after[i]) : 0;
    }
    double variance = grouped_variance(items, samples, &paired);
    difference.variance = variance < least ? least : variance;
    double welch = all.variance * all.variance / all.squares;
    difference.freedom = !paired && welch >= 1 && isfinite(welch) ? welch : (double)repeats - 1;
    return difference;
}

double difference_margin(const struct difference *difference, size_t comparisons)
{
    if (!(difference->variance > 0))
        return difference->variance;
    double risk = (1 - CONFIDENCE) / (double)comparisons;
    return gsl_cdf_tdist_Qinv(risk / 2, difference->freedom) * sqrt(difference->variance);
}
