/* A comparison for CI systems: a test for each pair. */
#include "verdicts.h"

#include "changes.h"
#include "common/memory.h"
#include "junit.h"
#include "labels.h"
#include "results/store/members.h"

/* What the noise hides has neither passed nor failed. */
static enum junit_outcome outcome_of(const struct finding *finding)
{
    enum verdict verdict = finding->change.verdict;
    if (finding->broke)
        return finding_is_breakage(finding) ? JUNIT_FAILURE : JUNIT_ERROR;
    return verdict == VERDICT_WORSE                               ? JUNIT_FAILURE
           : verdict == VERDICT_SAME || verdict == VERDICT_BETTER ? JUNIT_PASSED
                                                                  : JUNIT_SKIPPED;
}

static char *message_of(const struct finding *finding)
{
    const struct metric *metric = finding->metric;
    const struct change *change = &finding->change;
    struct change_texts texts = change_texts(finding);
    const char *verdict = finding_verdict(finding);
    char *text = format_text("%s%s", strcmp(verdict, "noisy") == 0 ? "too " : "", verdict);
    if (metric)
        text_append(
            &text, ": ",
            phrase_of("%s %s → %s", metric->path,
                      bounded_quantity(change->before, metric->unit, finding->before_is_bound).text,
                      bounded_quantity(change->after, metric->unit, finding->after_is_bound).text)
                .text);
    if (*texts.change.text)
        text_append(&text, ", ", texts.change.text);
    if (*texts.interval.text)
        text_append(&text, " ", phrase_of("(%s)", texts.interval.text).text);
    if (finding->remark)
        text_append(&text, ". ", finding->remark);
    return text;
}

bool verdicts_write_junit(const struct comparison *comparison, const struct campaign *candidate,
                          const char *path)
{
    json_auto_t *axes = results_axes(candidate->cells, candidate->cell_count);
    json_auto_t *cases = json_array(), *names = json_object();
    axes_abbreviate(axes);
    for (size_t i = 0; i < comparison->count; i++) {
        const struct finding *finding = &comparison->findings[i];
        const char *measure = member_text(finding->pair.after->params, "measure");
        AUTO_FREE char *label = result_label(axes, finding->pair.after),
                       *message = message_of(finding);
        AUTO_FREE char *group = format_text("fwdlab.%s", measure);
        json_add_count(names, label, 1); /* CI systems merge tests of one name */
        int64_t number = json_get_count(names, label);
        AUTO_FREE char *name =
            format_text(number > 1 ? "%s (%jd)" : "%s", *label ? label : measure, (intmax_t)number);
        junit_add(cases, group, name, outcome_of(finding), message);
    }
    return junit_write(cases, "fwdlab compare", path);
}
