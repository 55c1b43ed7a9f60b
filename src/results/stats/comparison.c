#include "comparison.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "breakage.h"
#include "common/memory.h"
#include "results/store/members.h"

#define LOAD_TOLERANCE 0.02
#define BRACKET_WARNING "The searches' brackets are wider than the threshold; lower their width."

static bool both_have(struct pair pair, const struct metric *metric)
{
    return result_has(pair.before, metric->path) && result_has(pair.after, metric->path);
}

static char *explain_status(const struct result *cell, const char *side)
{
    const char *status = result_status(cell), *reason = result_last_text(cell, status, "reason");
    return format_text("The %s is %s%s%s", side, status, reason ? ": " : ".", reason ?: "");
}

static double load_of(const struct result *cell)
{
    return result_estimate(cell, result_has(cell, "offered_pps") ? "offered_pps" : "forwarded_pps")
        .value;
}

/* Below saturation, the time for a packet includes waking up, which depends on the load. */
static const char *obstacle_to_cpu_time(const struct finding *finding, bool both_limited)
{
    struct pair pair = finding->pair;
    if (finding->metric->unit != UNIT_PPS || !both_have(pair, metric_at("ns_per_packet")))
        return "there is no CPU time to compare instead";
    if (both_limited && fabs(load_of(pair.after) / load_of(pair.before) - 1) > LOAD_TOLERANCE)
        return "CPU times can't be compared at unequal loads; set a rate that both reach";
    return NULL;
}

/* A rate that the tester or the link held back says little about the DUT; its CPU time does. */
static void allow_for_limits(struct finding *finding)
{
    const char *before = result_limit(finding->pair.before, finding->metric);
    const char *after = result_limit(finding->pair.after, finding->metric);
    if (!before && !after)
        return;
    const char *obstacle = obstacle_to_cpu_time(finding, before && after);
    if (!obstacle && !finding->broke) {
        finding->metric = metric_at("ns_per_packet");
        finding->remark =
            format_text("The %s was the limit, so this compares the DUT's CPU time per packet.",
                        before ?: after);
        return;
    }
    finding->before_is_bound = before != NULL;
    finding->after_is_bound = after != NULL;
    if (!finding->broke)
        finding->remark = format_text("The %s was the limit, so ≥ marks a lower bound, and %s.",
                                      before ?: after, obstacle);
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
    } else if ((finding->remark = pair_lost_result(pair, metric))) {
        finding->broke = true;
    } else if (!both_have(pair, metric)) {
        finding->remark = format_text(
            "The %s did not measure %s.",
            result_has(pair.before, metric->path) ? "candidate" : "baseline", metric->path);
    } else {
        finding->metric = metric;
        finding->remark = pair_lost_frames(pair);
        finding->broke = finding->remark != NULL;
        allow_for_limits(finding);
    }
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
    return finding->change.proven && !finding->took_turns && !finding->broke &&
           before->folder == after->folder &&
           strcmp(result_key(before, "clock"), "instructions") != 0 &&
           (all_came_before(before, after) || all_came_before(after, before));
}

static void note_drift(struct finding *finding)
{
    double drift = finding->difference.drift, share = expm1(drift);
    if (finding->broke || isnan(finding->change.low) ||
        fabs(share) <= finding->criteria.threshold / 2)
        return;
    bool is_faster = (drift > 0) == (finding->metric->better == BETTER_HIGHER);
    AUTO_FREE char *sentence =
        format_text("The machine itself was %s for the candidate, which alone would make %+.1f%%. "
                    "The interval allows for that.",
                    is_faster ? "faster" : "slower", 100 * share);
    text_append(&finding->remark, " ", sentence);
}

/* Cells that took turns share their risk with the whole campaign, so that a pair has the same
 * interval wherever it is shown. */
static void judge(struct finding *finding, struct criteria criteria)
{
    struct change *change = &finding->change;
    finding->took_turns = pair_took_turns(finding->pair, finding->metric);
    if (finding->took_turns)
        criteria.comparisons = MAX(criteria.comparisons, finding->pair.after->compared_count);
    finding->criteria = criteria;
    finding->difference = pairs_difference(&finding->pair, 1, finding->metric);
    *change = change_judge(finding->difference, finding->metric, criteria);
    if (!bounds_allow(finding)) {
        struct change unknown = change_unknown();
        unknown.before = change->before;
        unknown.after = change->after;
        *change = unknown;
    }
    if (finding->broke && change->share == -1 && !isnan(change->low)) /* whatever the baseline */
        change->low = change->high = -1;
    if (change->needs_narrower_search && !finding->broke)
        text_append(&finding->remark, " ", BRACKET_WARNING);
    note_drift(finding);
    finding->may_be_drift = may_be_drift(finding);
    if (finding->may_be_drift)
        text_append(&finding->remark, " ", DRIFT_WARNING);
}

bool comparison_make(struct comparison *comparison, const struct pairing *pairing,
                     const struct metric *metric, double threshold)
{
    struct finding *findings = allocate(pairing->count, sizeof *findings);
    struct criteria criteria = {.threshold = threshold};
    *comparison = (struct comparison){pairing, findings, pairing->count, criteria};
    for (size_t i = 0; i < pairing->count; i++) {
        findings[i] = (struct finding){.pair = pairing->pairs[i], .change = change_unknown()};
        choose_metric(&findings[i], metric);
        criteria.comparisons += findings[i].metric != NULL;
    }
    for (size_t i = 0; i < pairing->count; i++) {
        if (findings[i].metric)
            judge(&findings[i], criteria);
        comparison->criteria.comparisons =
            MAX(comparison->criteria.comparisons, findings[i].criteria.comparisons);
    }
    return criteria.comparisons || comparison_regressed(comparison) ||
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

static const char *name_direction(const struct finding *finding)
{
    bool is_better = finding_is_gain(finding);
    if (unit_is_speed(finding->metric->unit))
        return is_better ? "faster" : "slower";
    return is_better ? "better" : "worse";
}

const char *finding_verdict(const struct finding *finding)
{
    if (finding->broke)
        return finding_is_breakage(finding) ? "worse" : result_status(finding->pair.after);
    switch (finding->change.verdict) {
    case VERDICT_UNKNOWN:
        return "unknown";
    case VERDICT_SAME:
        return "same";
    case VERDICT_NOISY:
        return "noisy";
    default:
        return name_direction(finding);
    }
}

const char *finding_direction(const struct finding *finding)
{
    return finding->change.proven && !finding->broke ? name_direction(finding)
                                                     : finding_verdict(finding);
}

static bool has_set_load(const struct result *cell)
{
    return !result_view(cell)->finds_limit && strcmp(result_key(cell, "rate"), "max") != 0;
}

/* A firewall that drops a few frames, as it should, still has a cost for each. */
static bool hides_cost(const struct finding *finding)
{
    const struct result *after = finding->pair.after;
    return finding->broke &&
           (!result_has(after, "processed_pps") || results_drop_on_purpose(after, 1));
}

struct estimate finding_cost(const struct finding *finding)
{
    const struct change *change = &finding->change;
    struct estimate none = {NAN, NAN, NAN};
    if (!finding->metric || hides_cost(finding) || finding->before_is_bound ||
        finding->after_is_bound)
        return none;
    enum unit unit = finding->metric->unit;
    if (unit == UNIT_PACKET_NS || unit == UNIT_WORK)
        return change->added;
    if (unit != UNIT_PPS || has_set_load(finding->pair.before) || change->before <= 0 ||
        change->after <= 0)
        return none;
    double ns = 1e9 / change->before;
    return (struct estimate){ns / (1 + change->share) - ns, ns / (1 + change->high) - ns,
                             ns / (1 + change->low) - ns};
}
