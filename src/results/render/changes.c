#include "changes.h"

#include <math.h>

/* `scale` is the largest figure beside it, so that they get the same decimals. */
static struct phrase hundredths(double share, double scale, const char *unit)
{
    if (!(fabs(share) < 1e3))
        return phrase_of("%s", isnan(share) ? "" : share > 0 ? "+∞" : "-∞");
    int decimals = fabs(share) >= 0.9995 ? 0 : scale < 0.02 ? 2 : 1;
    return phrase_of("%+.*f%s", decimals, 100 * share, unit);
}

static struct phrase nanoseconds(double ns, double scale)
{
    if (!isfinite(ns))
        return phrase_of("%s", isnan(ns) ? "" : ns > 0 ? "+∞" : "-∞");
    return phrase_of("%+.*f", significant_decimals(scale), ns);
}

static struct phrase range(struct phrase low, struct phrase high)
{
    return *low.text && *high.text ? phrase_of("%s to %s", low.text, high.text)
                                   : phrase_of("%s", "");
}

static double scale_of(struct estimate estimate)
{
    return fmax(fabs(estimate.value), fmax(fabs(estimate.low), fabs(estimate.high)));
}

struct estimate finding_ns(const struct finding *finding)
{
    bool is_count = finding->metric && finding->metric->unit == UNIT_WORK;
    return is_count ? (struct estimate){NAN, NAN, NAN} : finding_cost(finding);
}

struct change_texts change_texts(const struct finding *finding)
{
    struct change_texts texts = {0};
    if (!finding->metric)
        return texts;
    const struct change *change = &finding->change;
    bool in_points = finding->metric->unit == UNIT_RATIO;
    struct estimate amount =
        in_points ? change->added : (struct estimate){change->share, change->low, change->high};
    const char *unit = in_points ? " points" : "%";
    double scale = scale_of(amount);
    texts.change = hundredths(amount.value, scale, unit);
    texts.interval = range(hundredths(amount.low, scale, in_points ? "" : unit),
                           hundredths(amount.high, scale, unit));
    struct estimate cost = finding_ns(finding);
    scale = scale_of(cost);
    texts.ns = nanoseconds(cost.value, scale);
    texts.ns_interval = range(nanoseconds(cost.low, scale), nanoseconds(cost.high, scale));
    return texts;
}

const char *proof_text(const struct finding *finding)
{
    const struct change *change = &finding->change;
    if (finding->broke || change->proven || change->verdict == VERDICT_UNKNOWN)
        return finding_direction(finding);
    return isnan(change->low) ? "needs repeats" : "no proven change";
}

const struct metric *only_metric(const struct comparison *comparison)
{
    const struct metric *only = NULL;
    for (size_t i = 0; i < comparison->count; i++) {
        const struct metric *metric = comparison->findings[i].metric;
        if (metric && only && metric != only)
            return NULL;
        only = metric ?: only;
    }
    return only;
}

const char *ns_title(const struct result *cell)
{
    return result_view(cell)->per_lookup ? "ns/lookup" : "ns/packet";
}
