/* A comparison for people: a table fit for a mail, and what must be known to trust it. */
#include "verdicts.h"

#include <math.h>

#include "changes.h"
#include "common/memory.h"
#include "footnotes.h"
#include "functions.h"
#include "labels.h"
#include "results/stats/differences.h"
#include "results/stats/growth.h"
#include "results/store/members.h"
#include "word_diff.h"

enum { WAYS_SHOWN = 4, UNPAIRED_SHOWN = 5, RUNS_SHOWN = 4, CONTEXT_WORDS = 3 };
enum column { METRIC, BEFORE, AFTER, CHANGE, INTERVAL, PACKET_NS, VERDICT, COLUMN_COUNT };

/* Adds a column for each key that varies among one side's cells and is not in `shown` yet. */
static void add_keys(struct grid *grid, const struct comparison *comparison, bool baseline,
                     const char *by, json_t *shown)
{
    AUTO_FREE struct result *cells = allocate(comparison->count, sizeof *cells);
    for (size_t i = 0; i < comparison->count; i++) {
        struct pair pair = comparison->findings[i].pair;
        cells[i] = baseline ? *pair.before : *pair.after;
    }
    json_auto_t *keys = results_values(cells, comparison->count);
    axes_abbreviate(keys);
    json_auto_t *asked = json_copy(keys);
    axes_drop_implied(asked, cells, comparison->count);
    const char *key;
    json_t *values;
    json_object_foreach(keys, key, values) {
        bool wanted = (json_object_size(values) > 1 && json_object_get(asked, key)) ||
                      (by && strcmp(key, by) == 0);
        if (!wanted || json_object_get(shown, key))
            continue;
        json_object_set(shown, key, json_true());
        add_axis_column(grid, keys, key, cells);
    }
}

static void fill_numbers(struct grid *grid, size_t row, size_t first, const struct finding *finding)
{
    const struct change *change = &finding->change;
    const struct metric *metric = finding->metric;
    struct change_texts texts = change_texts(finding);
    grid_set(grid, row, first + BEFORE,
             bounded_quantity(change->before, metric->unit, finding->before_is_bound).text);
    grid_set(grid, row, first + AFTER,
             bounded_quantity(change->after, metric->unit, finding->after_is_bound).text);
    grid_set(grid, row, first + CHANGE, texts.change.text);
    grid_set(grid, row, first + INTERVAL, texts.interval.text);
    grid_set(grid, row, first + PACKET_NS, texts.ns.text);
}

static void note_growth(struct pair pair, json_t *footnotes, char **marks)
{
    json_auto_t *grown = pair_growth(pair);
    AUTO_FREE char *text = NULL;
    size_t i;
    json_t *entry;
    json_array_foreach(grown, i, entry) {
        double ns = json_get_number(entry, "change_ns");
        double points =
            100 * (json_get_number(entry, "candidate") - json_get_number(entry, "baseline"));
        text_append(&text, ", ", i ? "" : "Symbols that grew: ");
        text_append(&text, "", member_text(entry, "symbol"));
        text_append(&text, " ",
                    isnan(ns) ? phrase_of("%+.1f points", points).text
                              : phrase_of("%+.0f ns", ns).text);
    }
    if (text)
        footnote_add(footnotes, marks, text);
}

static bool is_noisy(const struct finding *finding)
{
    return finding->change.verdict == VERDICT_NOISY && !finding->broke;
}

static char *verdict_text(const struct finding *finding, json_t *footnotes)
{
    const struct change *change = &finding->change;
    char *text = format_text("%s%s", is_noisy(finding) ? "too " : "", finding_verdict(finding));
    if (is_noisy(finding) && change->repeats_needed)
        text_append(&text, ": ",
                    phrase_of("%s %u repeats", isnan(change->low) ? "needs" : "up to",
                              change->repeats_needed)
                        .text);
    AUTO_FREE char *marks = NULL;
    if (strcmp(finding_direction(finding), finding_verdict(finding)) != 0)
        footnote_add(footnotes, &marks,
                     phrase_of("It is proven %s, but not by more than the threshold.",
                               finding_direction(finding))
                         .text);
    if (finding->remark)
        footnote_add(footnotes, &marks, finding->remark);
    note_growth(finding->pair, footnotes, &marks);
    if (result_figure_is_emulated(finding->pair.before, finding->metric) ||
        result_figure_is_emulated(finding->pair.after, finding->metric))
        footnote_add(footnotes, &marks, EMULATION_WARNING);
    if (result_used_null_port(finding->pair.after))
        footnote_add(footnotes, &marks, NULL_PORT_WARNING);
    if (marks)
        text_append(&text, " ", marks);
    return text;
}

static void add_findings(struct grid *grid, const struct comparison *comparison, json_t *footnotes)
{
    static const char *const titles[COLUMN_COUNT] = {"metric",   "baseline",  "candidate", "change",
                                                     "interval", "ns/packet", "verdict"};
    size_t first = grid->column_count;
    for (int i = 0; i < COLUMN_COUNT; i++)
        grid_add_column(grid, titles[i], i == METRIC || i == VERDICT ? ALIGN_LEFT : ALIGN_RIGHT);
    bool metrics_vary = !only_metric(comparison);
    for (size_t row = 0; row < comparison->count; row++) {
        const struct finding *finding = &comparison->findings[row];
        AUTO_FREE char *verdict = verdict_text(finding, footnotes);
        grid_set(grid, row, first + VERDICT, verdict);
        if (finding->metric)
            fill_numbers(grid, row, first, finding);
        if (finding->metric && metrics_vary)
            grid_set(grid, row, first + METRIC, finding->metric->label);
    }
}

static void write_method(const struct comparison *comparison, enum output_format format, FILE *out)
{
    const struct metric *metric = only_metric(comparison);
    size_t count = comparison->criteria.comparisons;
    bool took_turns = false;
    for (size_t i = 0; i < comparison->count; i++)
        took_turns |= comparison->findings[i].took_turns;
    AUTO_FREE char *text = format_text(
        "%s%s%s; threshold %g%%; 95%% confidence%s.", took_turns ? "Paired means" : "Means",
        metric ? " of " : "", metric ? metric->path : "", 100 * comparison->criteria.threshold,
        count > 1 ? phrase_of(" for %zu intervals together", count).text : "");
    if (count)
        write_sentence(format, out, text);
}

static char *unpaired_label(const json_t *params, const char *by, json_t *keys)
{
    char *label = by ? format_text("%s=%s", by, value_text(member_text(params, by))) : NULL;
    const char *key;
    json_t *unused;
    json_object_foreach(keys, key, unused) {
        text_append(&label, " ", key);
        text_append(&label, "=", value_text(member_text(params, key)));
    }
    return label ?: format_text("%s", "");
}

static void write_unpaired(const struct pairing *pairing, const char *side, const char *by,
                           enum output_format format, FILE *out)
{
    const json_t *cells = json_object_get(pairing->unpaired, side);
    AUTO_FREE char *text = NULL;
    for (size_t i = 0; i < json_array_size(cells) && i < UNPAIRED_SHOWN; i++) {
        AUTO_FREE char *label = unpaired_label(json_array_get(cells, i), by, pairing->keys);
        text_append(&text, "; ", label);
    }
    if (!text)
        return;
    if (json_array_size(cells) > UNPAIRED_SHOWN)
        text_append(&text, "; ",
                    phrase_of("and %zu more", json_array_size(cells) - UNPAIRED_SHOWN).text);
    AUTO_FREE char *sentence = by ? format_text("With no partner, so not compared: %s.", text)
                                  : format_text("Only in the %s, so not compared: %s.", side, text);
    write_sentence(format, out, sentence);
}

/* Long texts get a line for each run of words that differs. */
static json_t *differing_runs(const json_t *difference)
{
    const char *before = member_text(difference, "baseline");
    const char *after = member_text(difference, "candidate");
    if (member_is(difference, "name", "dut.cmdline") ||
        member_is(difference, "name", "tester.cmdline"))
        return word_diff(before, after, 0);
    if (member_is(difference, "name", "dut.nft"))
        return word_diff(before, after, CONTEXT_WORDS);
    return json_pack("[[ss]]", before, after);
}

static void write_difference(const json_t *difference, size_t pair_count, enum output_format format,
                             FILE *out)
{
    const char *name = member_text(difference, "name");
    size_t pairs = (size_t)json_integer_value(json_object_get(difference, "pairs"));
    struct phrase scope = phrase_of(" (in %zu of %zu pairs)", pairs, pair_count);
    json_auto_t *runs = differing_runs(difference);
    for (size_t i = 0; i < json_array_size(runs) && i <= RUNS_SHOWN; i++) {
        const json_t *run = json_array_get(runs, i);
        AUTO_FREE char *text =
            i == RUNS_SHOWN
                ? format_text("%s: and in %zu more places", name, json_array_size(runs) - i)
                : format_text("%s: %s → %s%s", name,
                              value_text(json_string_value(json_array_get(run, 0))),
                              value_text(json_string_value(json_array_get(run, 1))),
                              pairs < pair_count ? scope.text : "");
        write_sentence(format, out, text);
    }
}

static void write_input_notes(const struct comparison *comparison, enum output_format format,
                              FILE *out)
{
    json_auto_t *notes = json_object();
    for (size_t i = 0; i < comparison->count; i++) {
        count_input_notes(notes, comparison->findings[i].pair.before, 1);
        count_input_notes(notes, comparison->findings[i].pair.after, 1);
    }
    const char *note;
    json_t *unused;
    json_object_foreach(notes, note, unused)
        write_sentence(format, out, note);
}

/* The key compared along has a column, and needs no mention. */
static void write_differences(const struct comparison *comparison, const char *by,
                              enum output_format format, FILE *out)
{
    json_auto_t *differences = pairing_differences(comparison->pairing), *names = json_object();
    size_t i, hidden = 0;
    json_t *difference, *ways;
    json_array_foreach(differences, i, difference) {
        if (by && member_is(difference, "name", by))
            continue;
        ways = member_ensure(names, member_text(difference, "name"), json_array);
        if (json_array_size(ways) < WAYS_SHOWN)
            json_array_append(ways, difference);
        else
            hidden++;
    }
    if (json_object_size(names))
        fprintf(out, "\nWhat %sdiffered:\n", by ? "else " : "");
    const char *name;
    json_object_foreach(names, name, ways)
        json_array_foreach(ways, i, difference)
            write_difference(difference, comparison->count, format, out);
    if (hidden)
        write_sentence(format, out, phrase_of("And %zu more, which --json lists.", hidden).text);
}

void verdicts_write(const struct comparison *comparison, const char *heading, const char *by,
                    enum output_format format, FILE *out)
{
    AUTO(grid_free) struct grid grid = {.row_count = comparison->count};
    json_auto_t *shown = json_object(), *footnotes = json_object();
    add_keys(&grid, comparison, false, by, shown);
    add_keys(&grid, comparison, true, NULL, shown);
    add_findings(&grid, comparison, footnotes);
    write_heading_line(format, out, heading);
    grid_write(&grid, format, out);
    putc('\n', out);
    write_method(comparison, format, out);
    write_input_notes(comparison, format, out);
    footnotes_write(footnotes, format, out);
    write_unpaired(comparison->pairing, "baseline", by, format, out);
    write_unpaired(comparison->pairing, "candidate", by, format, out);
    function_changes_write(comparison, format, out);
    write_differences(comparison, by, format, out);
}
