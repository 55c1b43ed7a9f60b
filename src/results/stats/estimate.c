#include "estimate.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_sort_double.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <stdlib.h>

/* With fewer samples, even the least and the greatest enclose the median too seldom. */
enum { RANKS_NEED = 6 };

void samples_free(struct samples *samples)
{
    free(samples->values);
}

bool samples_are_positive(const struct samples *samples)
{
    for (size_t i = 0; i < samples->count; i++)
        if (!(samples->values[i] > 0))
            return false;
    return true;
}

double samples_mean(const struct samples *samples, bool logarithmic)
{
    double mean = 0; /* kept running, so that equal samples give exactly their value */
    for (size_t i = 0; i < samples->count; i++)
        mean +=
            ((logarithmic ? log(samples->values[i]) : samples->values[i]) - mean) / (double)(i + 1);
    return mean;
}

/* How many samples may be left out at each end. This holds for any distribution. */
static size_t spare_ranks(size_t count)
{
    static _Thread_local size_t last_count, spare; /* most cells have the same count */
    if (count != last_count) {
        last_count = count;
        for (spare = 0;
             2 * gsl_cdf_binomial_P((unsigned)spare + 1, 0.5, (unsigned)count) <= 1 - CONFIDENCE;)
            spare++;
    }
    return spare;
}

static double student_factor(size_t count)
{
    static _Thread_local size_t last_count;
    static _Thread_local double factor;
    if (count != last_count)
        factor = gsl_cdf_tdist_Qinv((1 - CONFIDENCE) / 2, (double)count - 1) / sqrt((double)count);
    last_count = count;
    return factor;
}

struct estimate estimate_mean(const struct samples *samples)
{
    size_t count = samples->count;
    if (count < 2)
        return (struct estimate){count ? samples->values[0] : NAN, NAN, NAN};
    bool logarithmic = samples_are_positive(samples);
    double mean = samples_mean(samples, logarithmic), squares = 0;
    for (size_t i = 0; i < count; i++)
        squares += pow((logarithmic ? log(samples->values[i]) : samples->values[i]) - mean, 2);
    double margin = student_factor(count) * sqrt(squares / (double)(count - 1));
    if (logarithmic)
        return (struct estimate){exp(mean), exp(mean - margin), exp(mean + margin)};
    return (struct estimate){mean, fmax(mean - margin, mean < 0 ? -INFINITY : 0), mean + margin};
}

struct estimate estimate_median(struct samples *samples)
{
    double *values = samples->values;
    size_t count = samples->count;
    if (count < 2)
        return (struct estimate){count ? values[0] : NAN, NAN, NAN};
    gsl_sort(values, 1, count);
    double median = gsl_stats_median_from_sorted_data(values, 1, count);
    if (count >= RANKS_NEED) {
        size_t spare = spare_ranks(count);
        return (struct estimate){median, values[spare], values[count - 1 - spare]};
    }
    double mean = gsl_stats_mean(values, 1, count);
    double margin = student_factor(count) * gsl_stats_sd_m(values, 1, count, mean);
    double floor = values[0] < 0 ? -INFINITY : 0;
    return (struct estimate){median, fmax(mean - margin, floor), mean + margin};
}
