#include "conclusion.h"

#include <math.h>
#include <stdarg.h>
#include <stdlib.h>

#include "common/memory.h"
#include "common/text.h"
#include "kernel/git.h"
#include "results/render/footnotes.h"
#include "results/render/grid.h"
#include "results/render/verdicts.h"
#include "results/store/members.h"

static const struct {
    const char *name, *headline;
} outcomes[] = {
    [OUTCOME_FOUND] = {"found", "The first bad commit:"},
    [OUTCOME_UNCONFIRMED] = {"unconfirmed", "The search ended at this commit, but could not show "
                                            "that it is worse than its parent:"},
    [OUTCOME_AMBIGUOUS] = {"ambiguous", "Skipped commits hide the first bad one. It is one of:"},
    [OUTCOME_BAD_BASE] = {"bad-base", "The merge base of the ends is bad already, so a commit on "
                                      "the way to the good end made it better."},
    [OUTCOME_NO_REGRESSION] = {"no-regression", "The bad end is not clearly worse than the good "
                                                "one, so there is nothing to bisect."},
};

enum column { COMMIT, VERDICT, MEAN, REPEATS, BOOTS, SUBJECT, COLUMN_COUNT };

static PRINTF_LIKE(2) void write_line(FILE *out, const char *format, ...)
{
    char text[4096];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    AUTO_FREE char *shown = printable(text);
    fprintf(out, "%s\n", shown);
}

static void fill_row(struct grid *grid, size_t row, const json_t *step, enum unit unit,
                     json_t *footnotes)
{
    AUTO_FREE char *marks = NULL;
    if (*member_text(step, "reason"))
        footnote_add(footnotes, &marks, member_text(step, "reason"));
    if (unit != UNIT_WORK && json_is_true(json_object_get(step, "emulated")))
        footnote_add(footnotes, &marks, EMULATION_WARNING);
    bool is_bound = json_is_true(json_object_get(step, "lower_bound"));
    struct phrase mean = quantity(json_get_number(step, "mean"), unit);
    grid_set(grid, row, COMMIT, phrase_of(SHORT_ID, member_text(step, "commit")).text);
    grid_set(grid, row, VERDICT,
             phrase_of("%s%s%s", member_text(step, "verdict"), marks ? " " : "", marks ?: "").text);
    grid_set(grid, row, MEAN, phrase_of("%s%s", is_bound ? "≥" : "", mean.text).text);
    grid_set(grid, row, REPEATS, phrase_of("%d", (int)json_get_count(step, "n")).text);
    grid_set(grid, row, BOOTS, phrase_of("%d", (int)json_get_count(step, "boots")).text);
    grid_set(grid, row, SUBJECT, member_text(step, "subject"));
}

static void write_steps(const struct checkpoint *checkpoint, FILE *out)
{
    const char *titles[COLUMN_COUNT] = {"commit", "verdict", checkpoint->metric->label,
                                        "n",      "boots",   "subject"};
    AUTO(grid_free) struct grid grid = {.row_count = json_array_size(checkpoint->steps)};
    json_auto_t *footnotes = json_object();
    for (int i = 0; i < COLUMN_COUNT; i++)
        grid_add_column(&grid, titles[i], i >= MEAN && i <= BOOTS ? ALIGN_RIGHT : ALIGN_LEFT);
    for (size_t row = 0; row < grid.row_count; row++)
        fill_row(&grid, row, json_array_get(checkpoint->steps, row), checkpoint->metric->unit,
                 footnotes);
    putc('\n', out);
    write_heading_line(OUTPUT_TABLE, out, "The ends, and then each commit as it was tried");
    grid_write(&grid, OUTPUT_TABLE, out);
    if (json_object_size(footnotes))
        putc('\n', out);
    footnotes_write(footnotes, OUTPUT_TABLE, out);
}

/* How much of the way from the good end to the bad one the suspect went; NAN if unknown. */
static double share_explained(const struct conclusion *conclusion,
                              const struct checkpoint *checkpoint)
{
    const struct finding *finding = conclusion->finding;
    if (!checkpoint->metric || !finding || finding->metric != checkpoint->metric || finding->broke)
        return NAN;
    double good = json_get_number(checkpoint_find(checkpoint, checkpoint->question->good), "mean");
    double bad = json_get_number(checkpoint_find(checkpoint, checkpoint->question->bad), "mean");
    return (finding->change.after - finding->change.before) / (bad - good);
}

static void write_cost(const struct conclusion *conclusion, const struct checkpoint *checkpoint,
                       FILE *out)
{
    double explained = share_explained(conclusion, checkpoint);
    if (conclusion->remark)
        write_line(out, "Its cost is unknown: %s", conclusion->remark);
    if (isnan(explained))
        return;
    const struct change *change = &conclusion->finding->change;
    enum unit unit = checkpoint->metric->unit;
    write_line(out, "It takes %s from %s%s to %s, which is %.0f%% of the change between the ends.",
               checkpoint->metric->path, conclusion->finding->before_is_bound ? "≥" : "",
               quantity(change->before, unit).text, quantity(change->after, unit).text,
               100 * explained);
}

void conclusion_write(const struct conclusion *conclusion, const struct checkpoint *checkpoint,
                      FILE *out)
{
    size_t i;
    const json_t *suspect;
    write_sentence(OUTPUT_TABLE, out, outcomes[conclusion->outcome].headline);
    json_array_foreach(conclusion->suspects, i, suspect)
        write_line(out, "  " SHORT_ID " (\"%s\") by %s", member_text(suspect, "commit"),
                   member_text(suspect, "subject"), member_text(suspect, "author"));
    write_cost(conclusion, checkpoint, out);
    if (conclusion->contrast.comparison.count) {
        putc('\n', out);
        verdicts_write(&conclusion->contrast.comparison,
                       checkpoint->metric ? "Baseline: its parent; candidate: the commit"
                                          : "Baseline: the good end; candidate: the bad end",
                       NULL, OUTPUT_TABLE, out);
    }
    if (checkpoint->metric)
        write_steps(checkpoint, out);
    putc('\n', out);
    write_line(out, "The records are in %s", checkpoint->folder);
}

/* What `compare --json` prints, or NULL. */
static json_t *describe_comparison(const struct comparison *comparison)
{
    AUTO_FREE char *text = NULL;
    size_t bytes;
    FILE *stream = comparison->count ? open_memstream(&text, &bytes) : NULL;
    if (!stream)
        return NULL;
    verdicts_write_json(comparison, stream);
    fclose(stream);
    return json_loads(text, 0, NULL);
}

void conclusion_write_json(const struct conclusion *conclusion, const struct checkpoint *checkpoint,
                           FILE *out)
{
    const struct comparison *comparison = &conclusion->contrast.comparison;
    json_auto_t *compared = describe_comparison(comparison);
    bool named = json_array_size(conclusion->suspects) == 1;
    json_t *cost = named && conclusion->finding
                       ? json_array_get(json_object_get(compared, "pairs"),
                                        (size_t)(conclusion->finding - comparison->findings))
                       : NULL;
    /* clang-format off */
    json_auto_t *document = json_pack("{ss ss? sO ss? sO? so so? sO? sO so}",
        "outcome", outcomes[conclusion->outcome].name,
        "commit", named ? member_text(json_array_get(conclusion->suspects, 0), "commit") : NULL,
        "suspects", conclusion->suspects,
        "metric", checkpoint->metric ? checkpoint->metric->path : NULL,
        "cost", cost,
        "explained_percent", json_measured(100 * share_explained(conclusion, checkpoint)),
        "remark", conclusion->remark ? json_text(conclusion->remark) : NULL,
        "comparison", compared,
        "steps", checkpoint->steps,
        "folder", json_text(checkpoint->folder));
    /* clang-format on */
    AUTO_FREE char *text = compact_json(document);
    fprintf(out, "%s\n", text);
}
