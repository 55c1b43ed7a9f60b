#include "drift.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>

#include "common/memory.h"

/* How a router's time for a packet grows with each probe, as exponents. */
#define NOP_EXPONENT 0.5
#define ROUND_TRIP_EXPONENT 0.22

/* Other machines and other routers follow the probes more or less, and a policer not at all. So the
 * slope is 1 with this standard deviation until the repeats show better. */
#define SLOPE_DOUBT 0.5
/* No fit is better than this, since one slope serves both probes, and their own noise flattens it.
 */
#define LEAST_SLOPE_DOUBT 0.2
enum { FIT_STEPS = 20 };

/* A campaign's repeats share part of the machine's state, so they say less than independent ones
 * would. The variance of their mean is multiplied by these. */
enum { INFLATION_WITH_PROBES = 2, INFLATION_WITHOUT = 4 };

/* Of deviations from each side's own mean, so that no real change enters them. */
struct sums {
    double xx, xy, yy, freedom;
};

struct slope {
    double value, variance;
};

double host_slowness(struct host_probes probes, bool uses_two_cpus)
{
    double slowness = probes.nop_ns > 0 ? NOP_EXPONENT * log(probes.nop_ns) : NAN;
    return slowness + (uses_two_cpus ? ROUND_TRIP_EXPONENT * log(probes.round_trip_ns) : 0);
}

static double mean_expected(const struct series *series, const double *expected)
{
    return gsl_stats_mean(expected, 1, series->samples.count);
}

static void add_side(struct sums *sums, const struct series *series, const double *expected)
{
    double mean_x = mean_expected(series, expected), mean_y = samples_mean(&series->samples, true);
    for (size_t i = 0; i < series->samples.count; i++) {
        double x = expected[i] - mean_x, y = log(series->samples.values[i]) - mean_y;
        sums->xx += x * x;
        sums->xy += x * y;
        sums->yy += y * y;
    }
    sums->freedom += (double)series->samples.count - 1;
}

/* Ridge regression toward 1, in turn with the variance of its residuals. */
static struct slope fit_slope(struct sums sums)
{
    struct slope slope = {1, SLOPE_DOUBT * SLOPE_DOUBT};
    for (int i = 0; sums.xx > 0 && i < FIT_STEPS; i++) {
        double squares = sums.yy - slope.value * (2 * sums.xy - slope.value * sums.xx);
        double residual = fmax(squares, 0) / sums.freedom;
        double ridge = residual / (SLOPE_DOUBT * SLOPE_DOUBT);
        slope = (struct slope){(sums.xy + ridge) / (sums.xx + ridge), residual / (sums.xx + ridge)};
    }
    slope.variance += LEAST_SLOPE_DOUBT * LEAST_SLOPE_DOUBT;
    return slope;
}

/* As if the machine had stood still within the campaign. */
static struct series without_machine(const struct series *series, const double *expected,
                                     double slope)
{
    struct series steady = *series;
    double mean = mean_expected(series, expected);
    steady.groups = NULL;
    steady.samples.values = allocate(series->samples.count, sizeof(double));
    for (size_t i = 0; i < series->samples.count; i++)
        steady.samples.values[i] = series->samples.values[i] * exp(slope * (mean - expected[i]));
    return steady;
}

struct difference drift_with_probes(const struct series *before, const double *before_expected,
                                    const struct series *after, const double *after_expected)
{
    struct sums sums = {0};
    add_side(&sums, before, before_expected);
    add_side(&sums, after, after_expected);
    struct slope slope = fit_slope(sums);
    AUTO(series_free) struct series from = without_machine(before, before_expected, slope.value);
    AUTO(series_free) struct series to = without_machine(after, after_expected, slope.value);
    struct difference difference = difference_of(&from, &to, 1);
    double moved = mean_expected(after, after_expected) - mean_expected(before, before_expected);
    difference.drift = slope.value * moved;
    difference.variance =
        INFLATION_WITH_PROBES * difference.variance + slope.variance * moved * moved;
    return difference;
}

struct difference drift_without_probes(struct difference difference)
{
    difference.variance *= INFLATION_WITHOUT;
    return difference;
}
