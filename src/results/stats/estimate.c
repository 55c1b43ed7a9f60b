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
    static _Thread_local double factors[RANKS_NEED];
    if (factors[count] == 0)
        factors[count] =
            gsl_cdf_tdist_Qinv((1 - CONFIDENCE) / 2, (double)count - 1) / sqrt((double)count);
    return factors[count];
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
