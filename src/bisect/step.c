#include "step.h"

#include <math.h>

#include "classify.h"
#include "common/memory.h"
#include "history.h"
#include "host/progress.h"
#include "kernel/git.h"
#include "probe.h"
#include "results/store/members.h"

/* A commit's repeats of the checkpoint's metric. */
struct reading {
    struct series series;
    bool is_bound, emulated;
};

static void reading_free(struct reading *reading)
{
    series_free(&reading->series);
}

static bool take_reading(const struct checkpoint *checkpoint, const char *commit,
                         struct reading *reading)
{
    AUTO(probe_free) struct probe probe = {0};
    if (!probe_load(&probe, checkpoint, commit))
        return false;
    const struct result *cell = probe_cell(&probe, checkpoint);
    if (!cell)
        return fail("the records of " SHORT_ID " lack cell %ld", commit, checkpoint->cell);
    *reading = (struct reading){result_series(cell, checkpoint->metric),
                                result_limit(cell, checkpoint->metric), result_is_emulated(cell)};
    return true;
}

static bool read_end(const struct checkpoint *checkpoint, const char *commit, unsigned boots,
                     struct reading *reading)
{
    return (probe_measure(checkpoint, commit, boots, &(bool){false}) &&
            take_reading(checkpoint, commit, reading) &&
            (reading->series.samples.count || fail("it has no %s", checkpoint->metric->path))) ||
           fail_context("commit " SHORT_ID, commit);
}

static bool enter(struct checkpoint *checkpoint, const char *commit, const char *verdict,
                  const struct reading *reading, const char *reason)
{
    json_t *step = history_describe(checkpoint->question->recipe.repository, commit);
    if (!step)
        return false;
    const struct samples *samples = &reading->series.samples;
    double mean = estimate_mean(samples).value;
    json_object_update_new(
        step, json_pack("{s:s, s:o?, s:o, s:b, s:b, s:I, s:i}", "verdict", verdict, "reason",
                        reason ? json_text(reason) : NULL, "mean", json_measured(mean),
                        "lower_bound", reading->is_bound, "emulated", reading->emulated, "n",
                        (json_int_t)samples->count, "boots", probe_boots(checkpoint, commit)));
    if (reason)
        progress_notice(SHORT_ID " is skipped: %s", commit, reason);
    else
        progress_notice(SHORT_ID " is %s: %s %s%s", commit, verdict, checkpoint->metric->label,
                        reading->is_bound ? "≥" : "",
                        quantity(mean, checkpoint->metric->unit).text);
    return checkpoint_add(checkpoint, step);
}

bool step_record_end(struct checkpoint *checkpoint, const char *commit, const char *verdict)
{
    AUTO(reading_free) struct reading reading = {0};
    return checkpoint_find(checkpoint, commit) ||
           (take_reading(checkpoint, commit, &reading) &&
            enter(checkpoint, commit, verdict, &reading, NULL));
}

/* The ends get as many boots as the commit, since their noise may be what hides its side. */
static bool classify_reading(const struct checkpoint *checkpoint, const struct reading *reading,
                             unsigned boots, enum side *side)
{
    const struct question *question = checkpoint->question;
    AUTO(reading_free) struct reading good = {0}, bad = {0};
    if (!read_end(checkpoint, question->good, boots, &good) ||
        !read_end(checkpoint, question->bad, boots, &bad))
        return false;
    struct ends ends = {good.series, bad.series, checkpoint->metric, question->threshold};
    *side = classify_commit(&ends, &reading->series, boots == question->boots_max);
    if (reading->is_bound && *side == SIDE_BAD) /* the DUT may have had more to give */
        *side = SIDE_UNCLEAR;
    return true;
}

/* Against the good end, in the cell that counts. */
static bool is_breakage(const struct checkpoint *checkpoint, const char *commit)
{
    AUTO(contrast_free) struct contrast contrast = {0};
    if (!contrast_make(&contrast, checkpoint, checkpoint->question->good, commit))
        return false; /* nothing could be compared, so nothing broke */
    for (size_t i = 0; i < contrast.comparison.count; i++)
        if (contrast.comparison.findings[i].pair.after->index == checkpoint->cell)
            return finding_is_breakage(&contrast.comparison.findings[i]);
    return false;
}

bool step_take(struct checkpoint *checkpoint, const char *commit)
{
    const struct question *question = checkpoint->question;
    for (unsigned boots = question_boots_min(question);; boots++) {
        AUTO(reading_free) struct reading reading = {0};
        bool commit_is_broken;
        if (!probe_measure(checkpoint, commit, boots, &commit_is_broken)) {
            AUTO_FREE char *reason = format_text("%s", failure_message());
            return commit_is_broken && enter(checkpoint, commit, MARK_SKIP, &reading, reason);
        }
        if (!take_reading(checkpoint, commit, &reading))
            return false;
        if (is_breakage(checkpoint, question->bad))
            return enter(checkpoint, commit, is_breakage(checkpoint, commit) ? MARK_BAD : MARK_GOOD,
                         &reading, NULL);
        if (!reading.series.samples.count)
            return enter(checkpoint, commit, MARK_SKIP, &reading, "its records lack the metric");
        enum side side;
        if (!classify_reading(checkpoint, &reading, boots, &side))
            return false;
        if (side != SIDE_UNCLEAR)
            return enter(checkpoint, commit, side == SIDE_GOOD ? MARK_GOOD : MARK_BAD, &reading,
                         NULL);
        if (boots >= question->boots_max)
            return enter(checkpoint, commit, MARK_SKIP, &reading,
                         reading.is_bound ? "the tester or the link was the limit"
                                          : "too noisy to tell; raise --boots");
    }
}
