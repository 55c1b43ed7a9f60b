#include "overview.h"

#include <math.h>

#include "answers.h"
#include "common/memory.h"
#include "faults.h"
#include "footnotes.h"
#include "functions.h"
#include "histogram.h"
#include "labels.h"
#include "results/stats/campaigns.h"
#include "results/stats/comparison.h"
#include "results/stats/contradictions.h"
#include "results/stats/series.h"
#include "results/store/members.h"

enum { MARGIN_PERCENT_MAX = 75 };

/* The cells of one measure. */
struct overview {
    const struct result *cells;
    size_t count;
    json_t *axes;
    json_t *footnotes;
    json_t *input_notes;             /* how many cells have each */
    json_t *legend;                  /* the sentences that explain the columns in use */
    const struct metric **headlines; /* one for each cell */
    struct grid grid;
    const json_t *contradictions;
    bool has_interval, has_answers, has_null_port, has_emulation, has_typical_note;
    const char *limit; /* what made some figure a lower bound */
};

static void add_keys(struct overview *view)
{
    if (view->cells[0].plan != view->cells[view->count - 1].plan) {
        size_t column = grid_add_column(&view->grid, "campaign", ALIGN_LEFT);
        for (size_t row = 0; row < view->count; row++)
            grid_set(&view->grid, row, column, view->cells[row].folder);
    }
    const char *key;
    json_t *values;
    json_object_foreach(view->axes, key, values)
        add_axis_column(&view->grid, view->axes, key, view->cells);
}

static bool all_have(const struct overview *view, const char *input_note)
{
    return (size_t)json_get_count(view->input_notes, input_note) >= view->count;
}

static char *marks_for(struct overview *view, const struct result *cell)
{
    char *marks = footnote_reasons(view->footnotes, cell);
    size_t i;
    json_t *note;
    json_array_foreach(result_input_notes(cell), i, note)
        if (json_is_string(note) && !all_have(view, json_string_value(note)))
            footnote_add(view->footnotes, &marks, json_string_value(note));
    AUTO_FREE char *disagreement = result_disagreement(cell, DEFAULT_THRESHOLD);
    if (disagreement)
        footnote_add(view->footnotes, &marks, disagreement);
    if (contradiction_of(view->contradictions, cell))
        footnote_add(view->footnotes, &marks, contradiction_of(view->contradictions, cell));
    if (result_mixes_kernels(cell))
        footnote_add(view->footnotes, &marks, "These repeats ran on different kernels.");
    if (result_recovery_is_partial(cell))
        footnote_add(view->footnotes, &marks,
                     "Some repeats never recovered; the recovery time is that of the others.");
    view->has_typical_note |= json_array_size(cell->ok) > 1 && result_note(cell);
    if (result_is_emulated(cell)) {
        text_append(&marks, " ", "emulated");
        view->has_emulation = true;
    }
    view->has_null_port |= result_used_null_port(cell);
    return marks;
}

/* How far each row can be trusted comes before its figures. */
static void add_repeats(struct overview *view)
{
    size_t column = grid_add_column(&view->grid, "n", ALIGN_RIGHT);
    size_t marks_column = grid_add_column(&view->grid, "", ALIGN_LEFT);
    for (size_t row = 0; row < view->count; row++) {
        const struct result *cell = &view->cells[row];
        size_t ok = json_array_size(cell->ok), all = json_array_size(cell->records);
        struct phrase count = ok == all ? phrase_of("%zu", ok) : phrase_of("%zu/%zu", ok, all);
        grid_set(&view->grid, row, column, ok ? count.text : result_status(cell));
        AUTO_FREE char *marks = marks_for(view, cell);
        grid_set(&view->grid, row, marks_column, marks ?: "");
    }
}

/* The interval's longer arm, as a share of the figure. Where that would mislead, its ends. */
static struct phrase margin_text(struct estimate estimate, enum unit unit)
{
    double arm = fmax(estimate.high - estimate.value, estimate.value - estimate.low);
    double percent = 100 * arm / fabs(estimate.value);
    if (!isfinite(percent) || (unit == UNIT_RATIO && arm == 0))
        return phrase_of("%s", "");
    if (unit != UNIT_RATIO && percent > MARGIN_PERCENT_MAX)
        return phrase_of("%+.0f%% %+.0f%%", 100 * (estimate.low / estimate.value - 1),
                         100 * (estimate.high / estimate.value - 1));
    if (unit == UNIT_RATIO)
        return phrase_of("(%s to %s)", quantity(estimate.low, unit).text,
                         quantity(estimate.high, unit).text);
    return phrase_of("±%.*f%%", percent < 9.95, percent);
}

static void note_limit(struct overview *view, const char *limit)
{
    view->limit = !view->limit || strcmp(view->limit, limit) == 0 ? limit : "tester or the link";
}

/* Returns whether the cell has the metric. */
static bool fill_metric(struct overview *view, size_t row, size_t column,
                        const struct metric *metric)
{
    const struct result *cell = &view->cells[row];
    bool is_headline = view->headlines[row] == metric;
    struct estimate estimate = result_figure(cell, metric);
    if (isnan(estimate.value))
        return false;
    const char *limit = result_limit(cell, metric);
    if (limit)
        note_limit(view, limit);
    grid_set(&view->grid, row, column, bounded_quantity(estimate.value, metric->unit, limit).text);
    if (is_headline) {
        struct phrase margin = margin_text(estimate, metric->unit);
        grid_set(&view->grid, row, column + 1, margin.text);
        view->has_interval |= *margin.text != '\0';
    }
    return true;
}

/* After "latency p50", the next column is just "p99". */
static const char *column_title(const struct metric *metric, const struct metric *previous)
{
    const char *last_word = strrchr(metric->label, ' ');
    bool repeats =
        previous && last_word &&
        strncmp(previous->label, metric->label, (size_t)(last_word - metric->label)) == 0;
    return repeats ? last_word + 1 : metric->label;
}

static void add_metrics(struct overview *view)
{
    const struct metric *previous = NULL;
    bool any_drops = results_drop_on_purpose(view->cells, view->count);
    const struct table_column *declared = result_view(view->cells)->columns;
    for (; declared && declared->path; declared++) {
        const struct metric *metric = metric_at(declared->path);
        size_t column = grid_add_column(&view->grid, column_title(metric, previous), ALIGN_RIGHT);
        grid_add_column(&view->grid, "", ALIGN_RIGHT);
        bool used = false;
        for (size_t row = 0; row < view->count; row++)
            used |= column_is_shown(declared, &view->cells[row], any_drops) &&
                    fill_metric(view, row, column, metric);
        for (size_t row = 0; used && row < view->count; row++)
            if (!view->grid.columns[column].texts[row])
                grid_set(&view->grid, row, column, "-");
        if (used && metric->legend)
            json_array_append_new(view->legend, json_string(metric->legend));
        previous = used ? metric : previous;
    }
}

static void add_sentence(json_t *sentences, bool applies, const char *sentence)
{
    if (applies)
        json_array_append_new(sentences, json_string(sentence));
}

static void write_legend(const struct overview *view, enum output_format format, FILE *out)
{
    json_auto_t *sentences = json_array();
    struct phrase bound =
        phrase_of("≥ marks a lower bound: the limit was the %s, not the DUT.", view->limit ?: "");
    add_sentence(sentences, view->has_interval,
                 "Rates, costs and the main result (with its 95% interval) are means of n repeats; "
                 "the rest, medians.");
    add_sentence(sentences, view->has_interval && view->has_answers,
                 "A change is proven if its interval excludes zero. A table's intervals all hold "
                 "with 95% confidence.");
    json_array_append_new(sentences, lab_share_sentence(view->cells, view->count));
    json_array_extend(sentences, view->legend);
    add_sentence(sentences, view->limit != NULL, bound.text);
    add_sentence(sentences, view->has_emulation, EMULATION_WARNING);
    add_sentence(sentences, view->has_null_port, NULL_PORT_WARNING);
    add_sentence(sentences, view->has_typical_note,
                 "The figures in a note are those of one repeat.");
    const char *note;
    json_t *unused;
    json_object_foreach(view->input_notes, note, unused)
        add_sentence(sentences, all_have(view, note), note);
    if (json_array_size(sentences) || json_object_size(view->footnotes))
        putc('\n', out);
    for (size_t i = 0; i < json_array_size(sentences); i++)
        write_sentence(format, out, json_string_value(json_array_get(sentences, i)));
    footnotes_write(view->footnotes, format, out);
}

static void write_table(const struct result *cells, size_t count, const json_t *contradictions,
                        enum output_format format, FILE *out)
{
    json_auto_t *axes = results_axes(cells, count);
    axes_drop_implied(axes, cells, count);
    axes_prefer_labels(axes, count);
    axes_abbreviate(axes);
    json_auto_t *footnotes = json_object(), *input_notes = json_object(), *legend = json_array();
    count_input_notes(input_notes, cells, count);
    AUTO_FREE const struct metric **headlines = allocate(count, sizeof(void *));
    for (size_t i = 0; i < count; i++)
        headlines[i] = result_headline(&cells[i]);
    struct overview view = {cells,       count,  axes,      footnotes,
                            input_notes, legend, headlines, .grid = {.row_count = count}};
    view.contradictions = contradictions;
    add_keys(&view);
    add_repeats(&view);
    add_metrics(&view);
    add_faults(&view.grid, cells);
    grid_write(&view.grid, format, out);
    view.has_answers = answers_write(cells, count, axes, footnotes, format, out);
    write_legend(&view, format, out);
    grid_free(&view.grid);
    function_counts_write(cells, count, axes, format, out);
    if (format == OUTPUT_TABLE)
        histograms_write(cells, count, axes, out);
}

/* The measure, and what the plan set for this table alone. Defaults would bury those. */
static void write_heading(const struct result *cells, size_t count, json_t *all_axes,
                          enum output_format format, FILE *out)
{
    json_auto_t *own_axes = results_axes(cells, count);
    AUTO_FREE char *heading = format_text("measure=%s", axis_text(all_axes, "measure", cells));
    const char *key;
    json_t *unused;
    json_object_foreach(all_axes, key, unused) {
        if (strcmp(key, "measure") == 0 || json_object_get(own_axes, key) ||
            !json_object_get(cells->grid, key))
            continue;
        text_append(&heading, " ", key);
        text_append(&heading, "=", axis_text(all_axes, key, cells));
    }
    write_heading_line(format, out, heading);
}

void overview_write(const struct campaign *campaign, enum output_format format, FILE *out)
{
    if (!campaign->cell_count) {
        fputs("No records yet.\n", out);
        return;
    }
    const char *title = member_text(json_array_get(campaign->headers, 0), "title");
    if (*title && json_array_size(campaign->headers) == 1)
        write_heading_line(format, out, title);
    json_auto_t *all_axes = results_axes(campaign->cells, campaign->cell_count);
    axes_abbreviate(all_axes);
    json_t *measures = json_object_get(all_axes, "measure"), *unused;
    json_auto_t *contradictions = contradictions_find(campaign);
    if (!measures)
        write_table(campaign->cells, campaign->cell_count, contradictions, format, out);
    AUTO_FREE struct result *cells = allocate(campaign->cell_count, sizeof *cells);
    const char *measure, *gap = "";
    json_object_foreach(measures, measure, unused) {
        size_t count = campaign_select(campaign, measure, cells);
        fputs(gap, out);
        write_heading(cells, count, all_axes, format, out);
        write_table(cells, count, contradictions, format, out);
        gap = "\n";
    }
}
