#include "bisection.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "common/memory.h"
#include "history.h"
#include "host/progress.h"
#include "kernel/git.h"
#include "results/store/members.h"
#include "step.h"

/* Of the cells that count, one that broke, or else the one that got worse by most; failing that,
 * one that may yet. */
static const struct finding *gravest(const struct checkpoint *checkpoint,
                                     const struct comparison *comparison)
{
    const struct finding *worst = NULL, *other = NULL;
    for (size_t i = 0; i < comparison->count; i++) {
        const struct finding *finding = &comparison->findings[i];
        const struct change *change = &finding->change;
        if (checkpoint->metric && finding->pair.after->index != checkpoint->cell)
            continue;
        if (finding_is_breakage(finding))
            return finding;
        if (change->verdict != VERDICT_WORSE)
            other = !other || change->verdict == VERDICT_NOISY ? finding : other;
        else if (!worst || fabs(change->share) > fabs(worst->change.share))
            worst = finding;
    }
    return worst ?: other;
}

static bool has_verdict(const struct conclusion *conclusion, enum verdict verdict)
{
    const struct finding *finding = conclusion->finding;
    return finding &&
           verdict == (finding_is_breakage(finding) ? VERDICT_WORSE : finding->change.verdict);
}

/* Boots the two in turn, so that a drift falls on both, until the noise is beaten. */
static bool contrast_clearly(const struct checkpoint *checkpoint, const char *before,
                             const char *after, struct conclusion *conclusion,
                             bool *commit_is_broken)
{
    const struct question *question = checkpoint->question;
    for (unsigned boots = 1; boots <= question->boots_max; boots++) {
        const char *const commits[] = {before, after};
        conclusion->finding = NULL;
        for (size_t i = 0; i < COUNT_OF(commits); i++)
            if (!probe_measure(checkpoint, commits[i], boots, commit_is_broken))
                return fail_context("commit " SHORT_ID, commits[i]);
        if (!contrast_make(&conclusion->contrast, checkpoint, before, after))
            return false;
        conclusion->finding = gravest(checkpoint, &conclusion->contrast.comparison);
        if (boots >= question_boots_min(question) && !has_verdict(conclusion, VERDICT_NOISY))
            break;
    }
    return true;
}

static bool prove_ends(struct checkpoint *checkpoint, struct conclusion *conclusion)
{
    const struct question *question = checkpoint->question;
    progress_notice("Checking that the ends differ");
    if (!contrast_clearly(checkpoint, question->good, question->bad, conclusion, &(bool){false}))
        return false;
    const struct finding *worst = conclusion->finding;
    if (has_verdict(conclusion, VERDICT_WORSE))
        checkpoint_focus(checkpoint, worst->pair.after->index,
                         worst->metric ?: question->metric ?: result_headline(worst->pair.before));
    return true;
}

static bool announce(const struct checkpoint *checkpoint, const char *commit)
{
    json_auto_t *suspects = history_suspects(checkpoint);
    size_t count = json_array_size(suspects);
    if (suspects)
        progress_notice("Trying " SHORT_ID ": %zu suspects, about %.0f more to try", commit, count,
                        ceil(log2((double)MAX(count, 2))) - 1);
    return suspects;
}

/* git gets the checkpoint's verdicts in their first order, and so asks the same questions again. */
static bool narrow(struct checkpoint *checkpoint)
{
    const struct question *question = checkpoint->question;
    json_auto_t *marked = json_pack("{s:n, s:n}", question->good, question->bad);
    for (;;) {
        AUTO_FREE char *commit = history_next(checkpoint);
        if (!commit || json_object_get(marked, commit))
            return commit != NULL;
        if (!checkpoint_find(checkpoint, commit) &&
            !(announce(checkpoint, commit) && step_take(checkpoint, commit)))
            return false;
        if (!history_mark(checkpoint, commit,
                          member_text(checkpoint_find(checkpoint, commit), "verdict")))
            return false;
        json_object_set_new(marked, commit, json_null());
    }
}

static bool list_suspects(const struct checkpoint *checkpoint, json_t *suspects)
{
    json_auto_t *ids = history_suspects(checkpoint);
    for (size_t i = json_array_size(ids); i-- > 0;) {
        const char *commit = json_string_value(json_array_get(ids, i));
        const json_t *step = checkpoint_find(checkpoint, commit);
        if (!step)
            return fail("git bisect stopped before it had tried " SHORT_ID, commit);
        json_array_append_new(suspects, json_deep_copy(step));
    }
    return ids;
}

static bool confirm(const struct checkpoint *checkpoint, const char *commit,
                    struct conclusion *conclusion)
{
    AUTO_FREE char *name = format_text("%s^", commit);
    AUTO_FREE char *parent = git_resolve(checkpoint->question->recipe.repository, name);
    bool lacks_parent = !parent;
    progress_notice("Comparing " SHORT_ID " with its parent", commit);
    if (!parent || !contrast_clearly(checkpoint, parent, commit, conclusion, &lacks_parent)) {
        if (!lacks_parent)
            return false;
        conclusion->remark = format_text("%s", failure_message());
        contrast_free(&conclusion->contrast);
    }
    conclusion->outcome =
        has_verdict(conclusion, VERDICT_WORSE) ? OUTCOME_FOUND : OUTCOME_UNCONFIRMED;
    return true;
}

static bool search(struct checkpoint *checkpoint, struct conclusion *conclusion)
{
    const struct question *question = checkpoint->question;
    if (!step_record_end(checkpoint, question->good, MARK_GOOD) ||
        !step_record_end(checkpoint, question->bad, MARK_BAD))
        return false;
    bool narrowed = history_start(checkpoint) && narrow(checkpoint) &&
                    list_suspects(checkpoint, conclusion->suspects);
    history_end(checkpoint);
    return narrowed;
}

bool bisection_run(struct checkpoint *checkpoint, struct conclusion *conclusion)
{
    *conclusion = (struct conclusion){.outcome = OUTCOME_NO_REGRESSION, .suspects = json_array()};
    if (checkpoint->metric)
        progress_notice("Resuming with %zu verdicts", json_array_size(checkpoint->steps));
    else if (!prove_ends(checkpoint, conclusion))
        return false;
    if (!checkpoint->metric)
        return true;
    conclusion->finding = NULL;
    contrast_free(&conclusion->contrast);
    if (!search(checkpoint, conclusion))
        return false;
    size_t count = json_array_size(conclusion->suspects);
    if (count == 1)
        return confirm(checkpoint, member_text(json_array_get(conclusion->suspects, 0), "commit"),
                       conclusion);
    conclusion->outcome = count ? OUTCOME_AMBIGUOUS : OUTCOME_BAD_BASE;
    return checkpoint_forget_skips(checkpoint);
}

void conclusion_free(struct conclusion *conclusion)
{
    contrast_free(&conclusion->contrast);
    json_decref(conclusion->suspects);
    free(conclusion->remark);
}
