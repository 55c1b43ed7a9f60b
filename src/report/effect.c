#include "effect.h"

#include <math.h>

#include "common/memory.h"
#include "results/render/changes.h"
#include "results/render/labels.h"
#include "results/store/members.h"

/* The comparisons that gave some verdict, and the one that speaks for them. */
struct tally {
    size_t verdicts[VERDICT_WORSE + 1], count;
    const struct finding *chief;
};

static bool is_change(const struct finding *finding)
{
    return finding->change.proven || finding->broke;
}

/* With no threshold, as in the table of show. */
static enum verdict verdict_of(const struct finding *finding)
{
    if (!is_change(finding))
        return finding->change.verdict;
    return finding->broke || !finding_is_gain(finding) ? VERDICT_WORSE : VERDICT_BETTER;
}

/* Any proven change outweighs an open question, and that outweighs "same" and "unknown". */
static double weight_of(const struct finding *finding)
{
    double share = fabs(finding->change.share), size = 1 - 1 / (1 + share);
    if (is_change(finding))
        return finding->broke ? 6 : 4 + size;
    return finding->change.verdict == VERDICT_NOISY ? 2 + size
                                                    : finding->change.verdict == VERDICT_SAME;
}

/* The cautions speak of cells that have no ok repeat. */
static struct tally tally_of(const struct comparison *comparison)
{
    struct tally tally = {0};
    for (size_t i = 0; i < comparison->count; i++) {
        const struct finding *finding = &comparison->findings[i];
        if (!finding->metric && !finding_is_breakage(finding))
            continue;
        tally.verdicts[verdict_of(finding)]++;
        tally.count++;
        if (!tally.chief || weight_of(finding) > weight_of(tally.chief))
            tally.chief = finding;
    }
    return tally;
}

/* Such as " (330 ns more per packet)": unlike a percentage, that carries over to other work. */
static struct phrase cost_text(const struct section *section, const struct finding *finding)
{
    double cost = finding_cost(finding).value;
    const char *each = view_of(section->measure)->per_lookup ? "lookup" : "packet";
    if (isnan(cost))
        return phrase_of("%s", "");
    if (finding->metric->unit == UNIT_WORK)
        return phrase_of(" (%.0f %s per %s)", fabs(cost), cost < 0 ? "fewer" : "more", each);
    return phrase_of(" (%s %s per %s)", quantity(fabs(cost), UNIT_NS).text,
                     cost < 0 ? "less" : "more", each);
}

/* A share of a share would confuse, and there is no share of zero. */
static bool is_told_as_levels(const struct finding *finding)
{
    return finding->metric->unit == UNIT_RATIO || !isfinite(finding->change.share);
}

static char *amount_text(const struct section *section, const struct finding *finding)
{
    const struct change *change = &finding->change;
    if (is_told_as_levels(finding))
        return format_text(
            "from %s to %s",
            bounded_quantity(change->before, finding->metric->unit, finding->before_is_bound).text,
            bounded_quantity(change->after, finding->metric->unit, finding->after_is_bound).text);
    if (finding->before_is_bound || finding->after_is_bound)
        return format_text("by at least %s",
                           quantity(fmin(fabs(change->low), fabs(change->high)), UNIT_RATIO).text);
    return format_text("by %s%s", change_texts(finding).change.text + strlen("+"),
                       cost_text(section, finding).text);
}

/* "KEY=VALUE" of one side, with the keys that changed along with it. */
static char *side_text(const struct section *section, const char *along, struct pair pair,
                       const struct result *side)
{
    char *text = format_text("%s=%s", along, axis_text(section->axes, along, side));
    const char *key;
    json_t *unused;
    json_object_foreach(section->axes, key, unused) {
        if (strcmp(key, along) == 0 || strcmp(along, "label") == 0 ||
            (result_implies(pair.before, key) && result_implies(pair.after, key)) ||
            member_is(pair.before->params, key, member_text(pair.after->params, key)))
            continue;
        text_append(&text, " ", key);
        text_append(&text, "=", axis_text(section->axes, key, side));
    }
    return text;
}

/* Such as " with routes=view4:1M, under emulation". */
static char *setting_text(const struct section *section, const char *along,
                          const struct finding *finding)
{
    json_auto_t *others = json_copy(section->free_axes);
    json_object_del(others, along);
    AUTO_FREE char *label = result_label(others, finding->pair.after);
    static const char *const emulation[] = {"", ", though only one side was emulated",
                                            ", under emulation"};
    int sides = result_figure_is_emulated(finding->pair.before, finding->metric) +
                result_figure_is_emulated(finding->pair.after, finding->metric);
    return format_text("%s%s%s", *label ? ", with " : "", label, emulation[sides]);
}

/* What going from one side to the other does. */
static char *predicate_text(const struct section *section, const struct finding *finding)
{
    if (finding->broke)
        return format_text("%s", finding->metric ? "loses frames" : "leaves no result");
    const char *noun = metric_noun(finding->metric);
    const struct change *change = &finding->change;
    if (is_change(finding)) {
        AUTO_FREE char *amount = amount_text(section, finding);
        return format_text("%s %s %s", change->share > 0 ? "raises" : "lowers", noun, amount);
    }
    if (change->verdict == VERDICT_SAME)
        return format_text("moves %s by less than %g%%", noun, 100 * DEFAULT_THRESHOLD);
    if (change->verdict == VERDICT_UNKNOWN)
        return format_text("has an unknown effect on %s", noun);
    if (isnan(change->low))
        return format_text("showed a change of %s%s in %s", change_texts(finding).change.text,
                           cost_text(section, finding).text, noun);
    return format_text("makes no proven difference to %s", noun);
}

/* How far the claim can be trusted. */
static char *support_text(const struct finding *finding)
{
    const struct change *change = &finding->change;
    if (finding->broke)
        return format_text("%s", finding->remark);
    if (finding->before_is_bound || finding->after_is_bound)
        return format_text("%s only a lower bound.",
                           finding->before_is_bound && finding->after_is_bound ? "Each side is"
                                                                               : "One side is");
    if (isnan(change->low) && finding->metric->unit == UNIT_WORK)
        return format_text("Each side was counted once, so there is no interval.");
    if (isnan(change->low))
        return format_text("That is no proof: a single repeat has no interval.");
    if (change->low == change->high)
        return format_text("The repeats agreed exactly.");
    struct phrase advice = phrase_of(" Up to %u repeats would settle it.", change->repeats_needed);
    struct change_texts texts = change_texts(finding);
    return format_text("Measured %s; 95%% interval %s.%s", texts.change.text, texts.interval.text,
                       change->repeats_needed && !change->proven ? advice.text : "");
}

static char *tally_text(const struct tally *tally)
{
    static const char *const names[] = {[VERDICT_WORSE] = "worse",
                                        [VERDICT_BETTER] = "better",
                                        [VERDICT_SAME] = "the same",
                                        [VERDICT_NOISY] = "unsettled",
                                        [VERDICT_UNKNOWN] = "hidden by a lower bound"};
    AUTO_FREE char *list = NULL;
    for (size_t i = COUNT_OF(names); i-- > 0;)
        if (tally->verdicts[i])
            text_append(&list, ", ", phrase_of("%zu %s", tally->verdicts[i], names[i]).text);
    enum verdict verdict = verdict_of(tally->chief);
    const char *rank = is_change(tally->chief)    ? "the largest proven change"
                       : verdict == VERDICT_NOISY ? "the largest open case"
                                                  : "one";
    if (tally->verdicts[verdict] == tally->count)
        return format_text("This is %s of %zu comparisons, all %s.", rank, tally->count,
                           names[verdict]);
    return format_text("This is %s of %zu comparisons: %s.", rank, tally->count, list);
}

static const struct average *weightiest_average(const struct section *section, const char *key)
{
    const struct average *chief = NULL;
    for (size_t i = 0; i < section->averages.count; i++) {
        const struct average *average = &section->averages.items[i];
        if (strcmp(average->key, key) == 0 &&
            (!chief || weight_of(&average->finding) > weight_of(&chief->finding)))
            chief = average;
    }
    return chief;
}

static char *sentence_of(const struct section *section, const char *key,
                         const struct finding *finding, const char *setting)
{
    AUTO_FREE char *before = side_text(section, key, finding->pair, finding->pair.before);
    AUTO_FREE char *after = side_text(section, key, finding->pair, finding->pair.after);
    AUTO_FREE char *predicate = predicate_text(section, finding);
    AUTO_FREE char *support = support_text(finding);
    return format_text("Going from %s to %s %s%s.\n%s%s", before, after, predicate, setting,
                       support, finding->may_be_drift ? " " DRIFT_WARNING : "");
}

static char *average_text(const struct section *section, const struct average *average)
{
    struct change_texts texts = change_texts(&average->finding);
    return format_text("Over its %zu pairs, %s=%s averages %s%s: %s.", average->used, average->key,
                       axis_text(section->axes, average->key, average->finding.pair.after),
                       texts.change.text, cost_text(section, &average->finding).text,
                       proof_text(&average->finding));
}

/* An average speaks where it proves what no single pair does. */
struct effect contrast_effect(const struct section *section, const struct contrast *contrast)
{
    struct tally tally = tally_of(&contrast->comparison);
    if (!tally.chief)
        return (struct effect){0};
    const struct average *average = weightiest_average(section, contrast->key);
    if (average && is_change(&average->finding) && !is_change(tally.chief)) {
        struct phrase setting = phrase_of(", on average over %zu pairs", average->used);
        return (struct effect){sentence_of(section, contrast->key, &average->finding, setting.text),
                               weight_of(&average->finding)};
    }
    AUTO_FREE char *setting = setting_text(section, contrast->key, tally.chief);
    AUTO_FREE char *rest = tally.count > 1 ? tally_text(&tally) : NULL;
    AUTO_FREE char *overall = average ? average_text(section, average) : NULL;
    char *sentence = sentence_of(section, contrast->key, tally.chief, setting);
    if (rest)
        text_append(&sentence, " ", rest);
    if (overall)
        text_append(&sentence, " ", overall);
    bool is_expected = strcmp(contrast->key, "routes") == 0; /* tables are known to differ */
    return (struct effect){sentence,
                           is_expected ? floor(weight_of(tally.chief)) : weight_of(tally.chief)};
}
