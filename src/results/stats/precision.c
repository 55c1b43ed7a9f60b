#include "precision.h"

#include <math.h>

#include "common/memory.h"
#include "comparison.h"

static bool mostly_works(const struct result *cell)
{
    return 2 * json_array_size(cell->ok) >= json_array_size(cell->records);
}

/* Only the spread decides, never the change itself, or stopping would select false verdicts. */
static bool is_unmet(const struct difference *difference, size_t comparisons, double precision)
{
    double margin = difference_margin(difference, comparisons);
    double goal = difference->logarithmic
                      ? log1p(precision)
                      : precision * fmax(fabs(difference->before), fabs(difference->after));
    return difference->repeats < PRECISION_REPEATS_MIN || margin > goal;
}

static bool change_is_unmet(const struct finding *finding, double precision)
{
    return finding->change.verdict != VERDICT_UNKNOWN && !finding->broke &&
           mostly_works(finding->pair.before) && mostly_works(finding->pair.after) &&
           is_unmet(&finding->difference, finding->criteria.comparisons, precision);
}

static bool figure_is_unmet(const struct result *cell, double precision)
{
    const struct metric *headline = result_headline(cell);
    if (!headline || !mostly_works(cell))
        return false;
    AUTO(samples_free) struct samples samples = result_samples(cell, headline->path);
    struct estimate figure = estimate_mean(&samples);
    return json_array_size(cell->ok) < PRECISION_REPEATS_MIN ||
           figure.high - figure.value > precision * figure.value;
}

static bool want(const struct result *cell, bool *wanted)
{
    return cell->index >= 0 && (wanted[cell->index] = true);
}

bool precision_unmet(const struct campaign *campaign, double precision, bool *wanted)
{
    AUTO(pairing_free) struct pairing pairing = {0};
    AUTO(comparison_free) struct comparison comparison = {0};
    AUTO_FREE bool *is_compared = allocate(campaign->cell_count, sizeof *is_compared);
    bool any = false;
    if (pair_with_baselines(&pairing, campaign->cells, campaign->cell_count))
        (void)comparison_make(&comparison, &pairing, NULL, DEFAULT_THRESHOLD);
    for (size_t i = 0; i < comparison.count; i++) {
        const struct finding *finding = &comparison.findings[i];
        is_compared[finding->pair.before - campaign->cells] = true;
        is_compared[finding->pair.after - campaign->cells] = true;
        if (change_is_unmet(finding, precision))
            any |= want(finding->pair.before, wanted) && want(finding->pair.after, wanted);
    }
    for (size_t i = 0; i < campaign->cell_count; i++)
        if (!is_compared[i] && figure_is_unmet(&campaign->cells[i], precision))
            any |= want(&campaign->cells[i], wanted);
    return any;
}
