#include "change.h"

#include <gsl/gsl_cdf.h>
#include <math.h>
#include <sys/param.h>

#define RESOLUTION 1e-4  /* a share that no rate or time is measured to */
#define SPREAD_DOUBT 0.2 /* the chance that the true spread exceeds the one that advice assumes */
enum { REPEATS_FOR_A_SPREAD = 3 };

static double to_share(const struct difference *scale, double amount)
{
    if (scale->logarithmic)
        return expm1(amount);
    return amount == 0 ? 0 : amount / fabs(scale->before);
}

static double from_share(const struct difference *scale, double share)
{
    return scale->logarithmic ? log1p(share) : share * fabs(scale->before);
}

static double to_value(const struct difference *scale, double mean)
{
    return scale->logarithmic ? exp(mean) : mean;
}

/* No rate or time falls below zero, and no share rises above the whole. */
static double keep_possible(const struct difference *scale, const struct metric *metric,
                            double amount)
{
    double whole = scale->logarithmic ? 0 : 1;
    if (metric->unit == UNIT_RATIO && amount > whole - scale->before && scale->after <= whole)
        return whole - scale->before;
    bool stays_positive = !scale->logarithmic && scale->before >= 0 && scale->after >= 0;
    return stays_positive && amount < -scale->before ? -scale->before : amount;
}

/* The quantile SPREAD_DOUBT, over the degrees of freedom, by Wilson and Hilferty's formula. GSL's
 * own search fails to converge for some of them. */
static double low_chi_square(double freedom)
{
    double variance = 2 / (9 * freedom);
    return pow(1 - variance + gsl_cdf_ugaussian_Pinv(SPREAD_DOUBT) * sqrt(variance), 3);
}

/* The change that was seen is mostly noise, and the spread of a few repeats is itself uncertain.
 * So this asks for a margin within `room` at the upper end of the likely spreads, and rounds up. */
static unsigned repeats_for(double room, struct difference difference, struct criteria criteria)
{
    static const unsigned steps[] = {3, 5, 10, 20, 50, 100, 200, 500, REPEATS_WORTH_TRYING};
    double taken = (double)difference.repeats;
    double spread = difference.variance * taken / low_chi_square(difference.freedom);
    double freedom_each = difference.freedom / (taken - 1);
    for (size_t i = 0; i < sizeof steps / sizeof *steps; i++) {
        difference.variance = spread / steps[i];
        difference.freedom = freedom_each * (steps[i] - 1);
        if (steps[i] > taken && difference_margin(&difference, criteria.comparisons) <= room)
            return steps[i];
    }
    return 0;
}

static void advise(struct change *change, const struct difference *difference,
                   struct criteria criteria)
{
    double room =
        from_share(difference, criteria.threshold) - fmax(difference->below, difference->above);
    change->needs_narrower_search = room < 0;
    room -= fabs(difference->drift);
    if (isnan(difference->variance))
        change->repeats_needed = REPEATS_FOR_A_SPREAD;
    else if (room > 0)
        change->repeats_needed = repeats_for(room / 2, *difference, criteria);
}

struct change change_unknown(void)
{
    return (struct change){NAN, NAN, NAN, NAN, NAN, .added = {NAN, NAN, NAN}};
}

struct change change_judge(struct difference difference, const struct metric *metric,
                           struct criteria criteria)
{
    const struct difference *scale = &difference;
    double amount = difference.after - difference.before;
    double margin = difference_margin(&difference, criteria.comparisons);
    double low = amount - difference.drift - margin, high = amount - difference.drift + margin;
    /* What was measured always lies in the interval, so drift can't make a verdict by itself. */
    low = keep_possible(scale, metric, (low > amount ? amount : low) - difference.below);
    high = keep_possible(scale, metric, (high < amount ? amount : high) + difference.above);
    struct change change = {.before = to_value(scale, difference.before),
                            .after = to_value(scale, difference.after),
                            .share = to_share(scale, amount),
                            .low = to_share(scale, low),
                            .high = to_share(scale, high),
                            .verdict = VERDICT_NOISY};
    change.added = (struct estimate){change.after - change.before,
                                     to_value(scale, difference.before + low) - change.before,
                                     to_value(scale, difference.before + high) - change.before};
    change.proven = (low > 0 || high < 0) && fabs(change.share) >= RESOLUTION;
    if (change.proven && fabs(change.share) > criteria.threshold)
        change.verdict =
            (amount > 0) == (metric->better == BETTER_HIGHER) ? VERDICT_BETTER : VERDICT_WORSE;
    else if (change.low >= -criteria.threshold && change.high <= criteria.threshold)
        change.verdict = VERDICT_SAME;
    else
        advise(&change, &difference, criteria);
    return change;
}
