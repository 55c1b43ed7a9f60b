#include "comparison.h"

#include <math.h>
#include <stdlib.h>

#include "common/memory.h"
#include "results/store/members.h"

static bool both_have(struct pair pair, const struct metric *metric)
{
    return result_has(pair.before, metric->path) && result_has(pair.after, metric->path);
}

static char *explain_status(const struct result *cell, const char *side)
{
    const char *status = result_status(cell), *reason = result_last_text(cell, status, "reason");
    return format_text("The %s is %s%s%s", side, status, reason ? ": " : ".", reason ?: "");
}

/* A rate that the tester or the link held back says little about the DUT; its CPU time does. */
static void allow_for_limits(struct finding *finding)
{
    struct pair pair = finding->pair;
    const char *before = result_limit(pair.before, finding->metric);
    const char *after = result_limit(pair.after, finding->metric);
    if (!before && !after)
        return;
    const struct metric *cpu_time = metric_find("ns_per_packet");
    bool can_switch = finding->metric->unit == UNIT_PPS && both_have(pair, cpu_time);
    finding->remark = format_text(
        "The %s was the limit, %s.", before ?: after,
        can_switch ? "so this compares the DUT's CPU time per packet"
                   : "so ≥ marks a lower bound, and there is no CPU time to compare instead");
    if (can_switch) {
        finding->metric = cpu_time;
    } else {
        finding->before_is_bound = before != NULL;
        finding->after_is_bound = after != NULL;
    }
}

static void choose_metric(struct finding *finding, const struct metric *wanted)
{
    struct pair pair = finding->pair;
    const struct metric *metric = wanted ?: result_headline(pair.before);
    if (!json_array_size(pair.before->ok)) {
        finding->remark = explain_status(pair.before, "baseline");
    } else if (!json_array_size(pair.after->ok)) {
        finding->remark = explain_status(pair.after, "candidate");
        finding->broke = strcmp(result_status(pair.after), "skipped") != 0;
    } else if (!metric) {
        finding->remark = strdup("The baseline has no main metric; choose one with --metric.");
    } else if (!both_have(pair, metric)) {
        finding->remark = format_text(
            "The %s did not measure %s.",
            result_has(pair.before, metric->path) ? "candidate" : "baseline", metric->path);
    } else {
        finding->metric = metric;
        allow_for_limits(finding);
    }
}

static double packet_ns(enum unit unit, struct change change)
{
    if (unit == UNIT_PPS && change.before > 0 && change.after > 0)
        return 1e9 / change.after - 1e9 / change.before;
    return unit == UNIT_PACKET_NS ? change.after - change.before : NAN;
}

/* A lower bound still proves a change if it lies above the other side's true value. */
static bool bounds_allow(const struct finding *finding)
{
    enum verdict verdict = finding->change.verdict;
    return (!finding->before_is_bound || verdict == VERDICT_WORSE) &&
           (!finding->after_is_bound || verdict == VERDICT_BETTER);
}

static bool all_came_before(const struct result *first, const struct result *second)
{
    const json_t *last = json_array_get(first->ok, json_array_size(first->ok) - 1);
    const char *end = member_text(last, "time");
    return *end && strcmp(end, member_text(json_array_get(second->ok, 0), "time")) < 0;
}

/* That goes without saying for two campaigns, and does not matter to counts of instructions. */
static bool may_be_drift(const struct finding *finding)
{
    const struct result *before = finding->pair.before, *after = finding->pair.after;
    enum verdict verdict = finding->change.verdict;
    return (verdict == VERDICT_BETTER || verdict == VERDICT_WORSE) &&
           before->folder == after->folder && !member_is(before->params, "clock", "instructions") &&
           (all_came_before(before, after) || all_came_before(after, before));
}

static void judge(struct finding *finding, struct criteria criteria)
{
    const struct metric *metric = finding->metric;
    AUTO(samples_free) struct samples before = result_samples(finding->pair.before, metric->path);
    AUTO(samples_free) struct samples after = result_samples(finding->pair.after, metric->path);
    finding->change = change_judge(&before, &after, metric->better == BETTER_HIGHER, criteria);
    finding->packet_ns = packet_ns(metric->unit, finding->change);
    if (!bounds_allow(finding)) {
        finding->change.verdict = VERDICT_UNKNOWN;
        finding->change.share = finding->change.low = finding->change.high = NAN;
        finding->change.repeats_needed = 0;
        finding->packet_ns = NAN;
    }
    finding->may_be_drift = may_be_drift(finding);
    if (finding->may_be_drift)
        text_append(&finding->remark, " ", DRIFT_WARNING);
}

bool comparison_make(struct comparison *comparison, const struct pairing *pairing,
                     const struct metric *metric, double threshold)
{
    struct finding *findings = allocate(pairing->count, sizeof *findings);
    *comparison = (struct comparison){pairing, findings, pairing->count, {.threshold = threshold}};
    for (size_t i = 0; i < pairing->count; i++) {
        findings[i] = (struct finding){.pair = pairing->pairs[i],
                                       .change = {NAN, NAN, NAN, NAN, NAN, VERDICT_UNKNOWN, 0},
                                       .packet_ns = NAN};
        choose_metric(&findings[i], metric);
        comparison->criteria.comparisons += findings[i].metric != NULL;
    }
    for (size_t i = 0; i < pairing->count; i++)
        if (findings[i].metric)
            judge(&findings[i], comparison->criteria);
    return comparison->criteria.comparisons || comparison_regressed(comparison) ||
           fail("no pair of cells can be compared. %s", findings[0].remark);
}

void comparison_free(struct comparison *comparison)
{
    for (size_t i = 0; i < comparison->count; i++)
        free(comparison->findings[i].remark);
    free(comparison->findings);
}

bool comparison_regressed(const struct comparison *comparison)
{
    for (size_t i = 0; i < comparison->count; i++)
        if (comparison->findings[i].broke ||
            comparison->findings[i].change.verdict == VERDICT_WORSE)
            return true;
    return false;
}

const char *finding_verdict(const struct finding *finding)
{
    switch (finding->change.verdict) {
    case VERDICT_BETTER:
        return unit_is_speed(finding->metric->unit) ? "faster" : "better";
    case VERDICT_WORSE:
        return unit_is_speed(finding->metric->unit) ? "slower" : "worse";
    case VERDICT_SAME:
        return "same";
    case VERDICT_NOISY:
        return "noisy";
    default:
        return finding->broke ? result_status(finding->pair.after) : "unknown";
    }
}
