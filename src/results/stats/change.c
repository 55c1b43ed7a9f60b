#include "change.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <sys/param.h>

#include "common/memory.h"

enum { REPEATS_FOR_A_SPREAD = 3 };

/* Noise grows with the value, so means are taken over logarithms, where there are any. */
struct scale {
    bool logarithmic;
    double baseline;
};

struct moments {
    double mean, variance, count;
};

static struct moments moments_of(const struct samples *samples, bool logarithmic)
{
    size_t count = samples->count;
    AUTO_FREE double *values = allocate(count, sizeof *values);
    for (size_t i = 0; i < count; i++)
        values[i] = logarithmic ? log(samples->values[i]) : samples->values[i];
    double mean = gsl_stats_mean(values, 1, count);
    return (struct moments){mean, count > 1 ? gsl_stats_variance_m(values, 1, count, mean) : NAN,
                            (double)count};
}

static double to_share(struct scale scale, double difference)
{
    if (scale.logarithmic)
        return expm1(difference);
    return difference == 0 ? 0 : difference / fabs(scale.baseline);
}

static double from_share(struct scale scale, double share)
{
    return scale.logarithmic ? log1p(share) : share * fabs(scale.baseline);
}

/* Half of Welch's interval, with Bonferroni's share of the risk. */
static double margin_of(struct moments before, struct moments after, struct criteria criteria)
{
    double a = before.variance / before.count, b = after.variance / after.count;
    if (!(a + b > 0))
        return a + b;
    double weight = a / (a + b);
    double freedom =
        1 / (pow(weight, 2) / (before.count - 1) + pow(1 - weight, 2) / (after.count - 1));
    double risk = (1 - CONFIDENCE) / (double)criteria.comparisons;
    return gsl_cdf_tdist_Qinv(risk / 2, freedom) * sqrt(a + b);
}

/* The fewest repeats that bring the margin under `room`, if means and spreads stay as they are. */
static unsigned repeats_for(double room, struct moments before, struct moments after,
                            struct criteria criteria)
{
    unsigned least = (unsigned)MIN(before.count, after.count) + 1, most = REPEATS_WORTH_TRYING + 1;
    while (least < most) {
        unsigned middle = (least + most) / 2;
        before.count = after.count = middle;
        if (margin_of(before, after, criteria) < room)
            most = middle;
        else
            least = middle + 1;
    }
    return least > REPEATS_WORTH_TRYING ? 0 : least;
}

static bool all_positive(const struct samples *samples)
{
    return gsl_stats_min(samples->values, 1, samples->count) > 0;
}

struct change change_judge(const struct samples *before, const struct samples *after,
                           bool higher_is_better, struct criteria criteria)
{
    bool logarithmic = all_positive(before) && all_positive(after);
    struct moments a = moments_of(before, logarithmic), b = moments_of(after, logarithmic);
    struct scale scale = {logarithmic, a.mean};
    double difference = b.mean - a.mean, margin = margin_of(a, b, criteria);
    struct change change = {.before = logarithmic ? exp(a.mean) : a.mean,
                            .after = logarithmic ? exp(b.mean) : b.mean,
                            .share = to_share(scale, difference),
                            .low = to_share(scale, difference - margin),
                            .high = to_share(scale, difference + margin),
                            .verdict = VERDICT_NOISY};
    bool matters = fabs(change.share) > criteria.threshold;
    double room = matters ? fabs(difference)
                          : fmin(from_share(scale, criteria.threshold) - difference,
                                 difference - from_share(scale, -criteria.threshold));
    if (isnan(margin))
        change.repeats_needed = REPEATS_FOR_A_SPREAD;
    else if (margin > room)
        change.repeats_needed = repeats_for(room, a, b, criteria);
    else if (matters)
        change.verdict = (difference > 0) == higher_is_better ? VERDICT_BETTER : VERDICT_WORSE;
    else
        change.verdict = VERDICT_SAME;
    return change;
}
