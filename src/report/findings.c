#include "findings.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

#include "common/memory.h"
#include "effect.h"
#include "results/render/labels.h"
#include "results/store/members.h"

/* The cells that one metric sums up. */
struct range {
    const struct result *least, *most;
    double low, high;
    size_t count;
};

static void widen(struct range *range, const struct result *cell, double figure)
{
    if (!range->count || figure < range->low) {
        range->least = cell;
        range->low = figure;
    }
    if (!range->count || figure >= range->high) {
        range->most = cell;
        range->high = figure;
    }
    range->count++;
}

/* Such as "612 kpps (src=valid, emulated)". */
static char *level_text(const struct section *section, const struct result *cell,
                        const struct metric *metric)
{
    AUTO_FREE char *label = result_label(section->free_axes, cell);
    if (result_figure_is_emulated(cell, metric))
        text_append(&label, *label ? ", " : "", "emulated");
    return format_text(*label ? "%s (%s)" : "%s", result_figure_text(cell, metric).text, label);
}

static char *describe_one(const struct section *section, const struct result *cell,
                          const struct metric *metric)
{
    AUTO(samples_free) struct samples samples = result_samples(cell, metric->path);
    struct estimate estimate = result_figure(cell, metric);
    AUTO_FREE char *level = level_text(section, cell, metric);
    if (isnan(estimate.low))
        return format_text("%s is %s, from one repeat.", metric_noun(metric), level);
    if (result_limit(cell, metric))
        return format_text("%s is %s, from %zu repeats.", metric_noun(metric), level,
                           samples.count);
    return format_text("%s is %s; its 95%% interval from %zu repeats is %s to %s.",
                       metric_noun(metric), level, samples.count,
                       quantity(estimate.low, metric->unit).text,
                       quantity(estimate.high, metric->unit).text);
}

static struct phrase marked_level(const struct result *cell, const struct metric *metric)
{
    return phrase_of("%s%s", result_figure_text(cell, metric).text,
                     result_figure_is_emulated(cell, metric) ? " (emulated)" : "");
}

static char *describe_range(const struct section *section, const struct range *range,
                            const struct metric *metric)
{
    if (range->count == 1)
        return describe_one(section, range->least, metric);
    struct phrase level = result_figure_text(range->least, metric);
    if (strcmp(level.text, result_figure_text(range->most, metric).text) == 0 &&
        !result_figure_is_emulated(range->least, metric))
        return format_text("%s is %s in each of %zu cells.", metric_noun(metric), level.text,
                           range->count);
    char *text = format_text("%s ranges from %s to %s.", metric_noun(metric),
                             marked_level(range->least, metric).text,
                             marked_level(range->most, metric).text);
    AUTO_FREE char *least = result_label(section->free_axes, range->least);
    AUTO_FREE char *most = result_label(section->free_axes, range->most);
    AUTO_FREE char *ends = format_text("Lowest with %s; highest with %s.", least, most);
    if (strcmp(least, most) != 0)
        text_append(&text, "\n", ends);
    return text;
}

/* A flood names what gave way; the cell that fared worst speaks for the rest. */
static void add_verdict(json_t *sentences, const struct section *section, const struct result *cell)
{
    const char *verdict = member_text(result_typical_metrics(cell), "verdict");
    AUTO_FREE char *label = result_label(section->free_axes, cell);
    if (*verdict && *label)
        json_array_append_new(
            sentences, json_sprintf("At worst, %c%s\nFrom the repeat nearest the median with %s.",
                                    tolower((unsigned char)*verdict), verdict + 1, label));
    else if (*verdict)
        json_array_append_new(sentences,
                              json_sprintf("%s\nFrom the repeat nearest the median.", verdict));
}

static void add_levels(json_t *sentences, const struct section *section)
{
    AUTO_FREE struct range *ranges = allocate(metric_count, sizeof *ranges);
    for (const struct result *cell = section->cells; cell < section->cells + section->count;
         cell++) {
        const struct metric *metric = result_headline(cell);
        if (metric)
            widen(&ranges[metric - all_metrics], cell, result_figure(cell, metric).value);
    }
    for (size_t i = 0; i < metric_count; i++) {
        if (!ranges[i].count)
            continue;
        AUTO_FREE char *sentence = describe_range(section, &ranges[i], &all_metrics[i]);
        *sentence = (char)toupper((unsigned char)*sentence);
        json_array_append_new(sentences, json_text(sentence));
        add_verdict(sentences, section, ranges[i].least);
    }
}

static int weightiest_first(const void *left, const void *right)
{
    const struct effect *a = left, *b = right;
    if (a->weight != b->weight)
        return a->weight > b->weight ? -1 : 1;
    return strcmp(a->sentence, b->sentence);
}

static void add_effects(json_t *sentences, const struct section *section)
{
    AUTO_FREE struct effect *effects = allocate(section->contrast_count + 1, sizeof *effects);
    size_t count = 0;
    for (size_t i = 0; i < section->contrast_count; i++) {
        effects[count] = contrast_effect(section, &section->contrasts[i]);
        count += effects[count].sentence != NULL;
    }
    qsort(effects, count, sizeof *effects, weightiest_first);
    for (size_t i = 0; i < count; i++) {
        json_array_append_new(sentences, json_text(effects[i].sentence));
        free(effects[i].sentence);
    }
}

/* The first profile speaks; the figures have the others. */
static void add_profile(json_t *sentences, const struct section *section)
{
    for (const struct result *cell = section->cells; cell < section->cells + section->count;
         cell++) {
        const json_t *top =
            json_array_get(member_at(result_typical_metrics(cell), "profile.top"), 0);
        if (!top)
            continue;
        AUTO_FREE char *label = result_label(section->free_axes, cell);
        json_array_append_new(
            sentences,
            json_sprintf("The kernel's busiest function is %s, with %s of the samples%s%s.",
                         member_text(top, "symbol"),
                         quantity(json_get_number(top, "share"), UNIT_RATIO).text,
                         *label ? ".\nThat is with " : "", label));
        return;
    }
}

json_t *section_findings(const struct section *section)
{
    json_t *sentences = json_array();
    add_levels(sentences, section);
    add_effects(sentences, section);
    add_profile(sentences, section);
    return sentences;
}
