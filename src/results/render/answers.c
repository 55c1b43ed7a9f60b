#include "answers.h"

#include "changes.h"
#include "common/memory.h"
#include "footnotes.h"
#include "labels.h"
#include "results/stats/averages.h"
#include "results/store/members.h"

enum column { CHANGE, INTERVAL, NS, NS_INTERVAL, VERDICT, COLUMN_COUNT };

static void fill_finding(struct grid *grid, size_t row, const struct finding *finding,
                         json_t *footnotes)
{
    size_t first = grid->column_count - COLUMN_COUNT;
    struct change_texts texts = change_texts(finding);
    AUTO_FREE char *marks = NULL;
    if (finding->remark || finding->may_be_drift)
        footnote_add(footnotes, &marks, finding->remark ?: DRIFT_WARNING);
    grid_set(grid, row, first + CHANGE, texts.change.text);
    grid_set(grid, row, first + INTERVAL, texts.interval.text);
    grid_set(grid, row, first + NS, texts.ns.text);
    grid_set(grid, row, first + NS_INTERVAL, texts.ns_interval.text);
    grid_set(grid, row, first + VERDICT,
             phrase_of("%s%s%s", proof_text(finding), marks ? " " : "", marks ?: "").text);
}

static void add_columns(struct grid *grid, const struct result *cell)
{
    const char *titles[COLUMN_COUNT] = {"change", "interval", ns_title(cell), "interval",
                                        "verdict"};
    for (int i = 0; i < COLUMN_COUNT; i++)
        grid_add_column(grid, titles[i], i == VERDICT ? ALIGN_LEFT : ALIGN_RIGHT);
}

static void write_block(const char *heading, const struct grid *grid, enum output_format format,
                        FILE *out)
{
    putc('\n', out);
    write_heading_line(format, out, heading);
    grid_write(grid, format, out);
}

/* `part` has the findings of one baseline. */
static void write_rows(const struct comparison *part, json_t *axes, json_t *footnotes,
                       enum output_format format, FILE *out)
{
    const struct result *baseline = part->findings->pair.before;
    AUTO_FREE struct result *cells = allocate(part->count, sizeof *cells);
    for (size_t i = 0; i < part->count; i++)
        cells[i] = *part->findings[i].pair.after;
    AUTO(grid_free) struct grid grid = {.row_count = part->count};
    const char *key;
    json_t *unused;
    json_object_foreach(axes, key, unused)
        add_axis_column(&grid, axes, key, cells);
    add_columns(&grid, baseline);
    for (size_t i = 0; i < part->count; i++)
        fill_finding(&grid, i, &part->findings[i], footnotes);
    const struct metric *metric = only_metric(part) ?: result_headline(baseline);
    AUTO_FREE char *label = result_label(axes, baseline);
    AUTO_FREE char *heading = format_text("Against %s%s%s", *label ? label : "the first row",
                                          metric ? ", in " : "", metric ? metric_noun(metric) : "");
    write_block(heading, &grid, format, out);
}

/* The caller frees it. NULL if there is nothing to say. */
static char *remark_on(const struct average *average)
{
    const struct finding *mean = &average->finding;
    if (mean->metric != result_headline(mean->pair.before))
        return format_text("This is in %s.", metric_noun(mean->metric));
    return average->pairs_disagree ? format_text("The effect depends on the other keys.") : NULL;
}

static void write_averages(const struct result *cells, size_t count, json_t *axes,
                           json_t *footnotes, enum output_format format, FILE *out)
{
    AUTO(averages_free) struct averages averages = averages_find(cells, count);
    AUTO(grid_free) struct grid grid = {.row_count = averages.count};
    size_t key_column = grid_add_column(&grid, "key", ALIGN_LEFT);
    size_t pairs_column = grid_add_column(&grid, "pairs", ALIGN_RIGHT);
    add_columns(&grid, cells);
    for (size_t row = 0; row < averages.count; row++) {
        const struct average *average = &averages.items[row];
        struct finding finding = average->finding;
        AUTO_FREE char *name = format_text("%s=%s", axis_title(axes, average->key),
                                           axis_text(axes, average->key, finding.pair.after));
        AUTO_FREE char *remark = remark_on(average);
        finding.remark = remark;
        grid_set(&grid, row, key_column, name);
        grid_set(&grid, row, pairs_column,
                 phrase_of(average->used < average->pairs ? "%zu/%zu" : "%zu", average->used,
                           average->pairs)
                     .text);
        fill_finding(&grid, row, &finding, footnotes);
    }
    if (averages.count)
        write_block("Each key's average effect, against its first value", &grid, format, out);
}

bool answers_write(const struct result *cells, size_t count, json_t *axes, json_t *footnotes,
                   enum output_format format, FILE *out)
{
    AUTO(pairing_free) struct pairing pairing = {0};
    AUTO(comparison_free) struct comparison comparison = {0};
    if (!pair_with_baselines(&pairing, cells, count) ||
        !comparison_make(&comparison, &pairing, NULL, DEFAULT_THRESHOLD))
        return false;
    struct finding *end = comparison.findings + comparison.count;
    for (struct comparison part = {.findings = comparison.findings}; part.findings < end;
         part.findings += part.count) {
        for (part.count = 1; part.findings + part.count < end &&
                             part.findings[part.count].pair.before == part.findings->pair.before;)
            part.count++;
        write_rows(&part, axes, footnotes, format, out);
    }
    write_averages(cells, count, axes, footnotes, format, out);
    return true;
}
