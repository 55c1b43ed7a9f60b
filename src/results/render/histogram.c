#include "histogram.h"

#include <math.h>

#include "common/memory.h"
#include "labels.h"
#include "results/stats/metric.h"
#include "results/store/members.h"

enum { HISTOGRAMS_MAX = 2, BAR_COLUMNS = 50, LINE_COLUMNS = 72 };

/* The dark bar is scaled to the fullest bin, and the light one to all lookups. */
static void write_bin(const char *label, double count, double so_far, double fullest, double total,
                      FILE *out)
{
    long dark = count > 0 ? lround(fmax(1, 0.6 * BAR_COLUMNS * count / fullest)) : 0;
    long light = lround(BAR_COLUMNS * so_far / total);
    fprintf(out, "%9.9s │", label);
    for (long i = 0; i < BAR_COLUMNS; i++)
        fputs(i < dark ? "▓" : i < light ? "░" : " ", out);
    fprintf(out, "│ %5.1f%%\n", 100 * count / total);
}

static double bin_count(const json_t *counts, size_t bin)
{
    return fmax(0, json_number_value(json_array_get(counts, bin)));
}

static void write_bins(const json_t *histogram, const char *unit, FILE *out)
{
    const json_t *counts = json_object_get(histogram, "counts");
    double start = json_number_value(json_object_get(histogram, "start_ns"));
    double width = json_number_value(json_object_get(histogram, "width_ns"));
    double above = fmax(0, json_number_value(json_object_get(histogram, "above")));
    double total = above, fullest = above, so_far = 0;
    size_t bins = json_array_size(counts);
    for (size_t i = 0; i < bins; i++) {
        total += bin_count(counts, i);
        fullest = fmax(fullest, bin_count(counts, i));
    }
    int decimals = width < 1 ? 2 : width < 10 && width != floor(width);
    fprintf(out, "%9s  ▓ share of lookups, ░ cumulative share\n", unit);
    for (size_t i = 0; i < bins && so_far < total; i++) {
        so_far += bin_count(counts, i);
        write_bin(phrase_of("%.*f", decimals, start + width * (double)i).text, bin_count(counts, i),
                  so_far, fullest, total, out);
    }
    if (above > 0)
        write_bin(phrase_of(">%.*f", decimals, start + width * (double)bins).text, above, total,
                  fullest, total, out);
}

static void write_quantiles(const json_t *quantiles, const char *unit, FILE *out)
{
    static const char *const names[] = {"min", "p50", "p90", "p95", "max", "mad"};
    AUTO_FREE char *text = NULL;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const json_t *value = json_object_get(quantiles, names[i]);
        if (json_is_number(value)) {
            text_append(&text, ", ", names[i]);
            text_append(&text, " ", quantity(json_number_value(value), UNIT_PLAIN).text);
        }
    }
    text_append(&text, " ", unit);
    write_wrapped(LINE_COLUMNS, out, text);
}

static void write_histogram(const struct result *cell, const json_t *measured, json_t *axes,
                            FILE *out)
{
    const json_t *instructions = json_object_get(measured, "instructions");
    bool counted = json_is_object(instructions);
    AUTO_FREE char *label = result_label(axes, cell);
    if (!json_object_get(axes, "routes") && *member_text(cell->params, "routes")) {
        text_append(&label, *label ? " " : "", "routes");
        text_append(&label, "=", basename(member_text(cell->params, "routes")));
    }
    const char *kernel = member_text(result_machine(cell, "dut"), "kernel");
    if (*kernel)
        text_append(&label, " on Linux ", kernel);
    if (result_is_emulated(cell))
        text_append(&label, " ", "(emulated)");
    putc('\n', out);
    write_wrapped(LINE_COLUMNS, out, label);
    write_quantiles(counted ? instructions : json_object_get(measured, "lookup_ns"),
                    counted ? "instructions" : "ns", out);
    write_bins(json_object_get(measured, "histogram"), counted ? "insns" : "ns", out);
}

static bool has_histogram(const struct result *cell)
{
    return json_array_size(member_at(result_typical_metrics(cell), "histogram.counts")) > 0;
}

void histograms_write(const struct result *cells, size_t count, json_t *axes, FILE *out)
{
    size_t found = 0;
    for (size_t i = 0; i < count && found <= HISTOGRAMS_MAX; i++)
        found += has_histogram(&cells[i]);
    if (found > HISTOGRAMS_MAX) {
        fputs("\nThe histograms are in the report, and in fwdlab show --json.\n", out);
        return;
    }
    for (size_t i = 0; i < count; i++)
        if (has_histogram(&cells[i]))
            write_histogram(&cells[i], result_typical_metrics(&cells[i]), axes, out);
}
