/* A comparison for programs. docs/compare.md gives the fields. */
#include "verdicts.h"

#include "changes.h"
#include "common/memory.h"
#include "results/stats/differences.h"
#include "results/stats/function_counts.h"
#include "results/stats/growth.h"
#include "results/store/members.h"

static json_t *describe_side(const struct result *cell, double mean, bool is_bound)
{
    return json_pack("{sO ss sI so sb sb}", "params", cell->params, "status", result_status(cell),
                     "n", (json_int_t)json_array_size(cell->ok), "mean", json_measured(mean),
                     "lower_bound", is_bound, "emulated", result_is_emulated(cell));
}

static json_t *describe_finding(const struct finding *finding)
{
    const struct change *change = &finding->change;
    struct estimate ns = finding_ns(finding);
    /* clang-format off */
    return json_pack("{ss sb sb ss? so s[oo] so s[oo] so ss? so so? so so}",
        "verdict", finding_verdict(finding),
        "proven", change->proven,
        "paired", finding->took_turns,
        "metric", finding->metric ? finding->metric->path : NULL,
        "change_percent", json_measured(100 * change->share),
        "interval_percent", json_measured(100 * change->low), json_measured(100 * change->high),
        "change_ns", json_measured(ns.value),
        "interval_ns", json_measured(ns.low), json_measured(ns.high),
        "repeats_needed", change->repeats_needed ? json_integer(change->repeats_needed) : json_null(),
        "remark", finding->remark,
        "grown_symbols", pair_growth(finding->pair),
        "functions", pair_function_changes(finding->pair),
        "baseline", describe_side(finding->pair.before, change->before, finding->before_is_bound),
        "candidate", describe_side(finding->pair.after, change->after, finding->after_is_bound));
    /* clang-format on */
}

void verdicts_write_json(const struct comparison *comparison, FILE *out)
{
    json_t *pairs = json_array();
    for (size_t i = 0; i < comparison->count; i++)
        json_array_append_new(pairs, describe_finding(&comparison->findings[i]));
    json_auto_t *document = json_pack(
        "{sb sf sf so so sO}", "regression", comparison_regressed(comparison), "threshold_percent",
        100 * comparison->criteria.threshold, "confidence", CONFIDENCE, "pairs", pairs,
        "differences", pairing_differences(comparison->pairing), "unpaired",
        comparison->pairing->unpaired);
    AUTO_FREE char *text = compact_json(document);
    fprintf(out, "%s\n", text);
}
