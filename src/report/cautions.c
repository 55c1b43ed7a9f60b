#include "cautions.h"

#include <ctype.h>

#include "common/memory.h"
#include "common/text.h"
#include "results/render/footnotes.h"
#include "results/render/labels.h"
#include "results/stats/contradictions.h"
#include "results/stats/metric.h"
#include "results/store/members.h"

enum { CONTRADICTED_NAMED = 4 };

static bool is_lower_bound(const struct result *cell)
{
    const struct metric *headline = result_headline(cell);
    return headline && result_limit(cell, headline);
}

static bool is_emulated(const struct result *cell)
{
    return result_figure_is_emulated(cell, result_headline(cell));
}

static bool lost_repeats(const struct result *cell)
{
    return json_array_size(cell->ok) && json_array_size(cell->ok) < json_array_size(cell->records);
}

static bool corrupted_frames(const struct result *cell)
{
    for (size_t i = 0; i < json_array_size(cell->ok); i++)
        if (json_number_value(member_at(json_array_get(cell->ok, i), "metrics.corrupted")) > 0)
            return true;
    return false;
}

static const struct {
    bool (*applies)(const struct result *cell);
    const char *text;
} cautions[] = {
    {corrupted_frames, "frames came back corrupted."},
    {is_lower_bound,
     "the result is a lower bound (≥), since the tester or the link was the limit."},
    {is_emulated, "the DUT was emulated.\n" EMULATION_WARNING},
    {result_used_null_port, "frames went to a null port.\n" NULL_PORT_WARNING},
    {result_mixes_kernels, "the repeats ran on different kernels."},
    {result_recovery_is_partial,
     "some repeats never recovered, and the recovery time is that of the others."},
    {lost_repeats, "some repeats were not valid, and are left out."},
};

static struct phrase scope(size_t count, const struct campaign *campaign)
{
    if (count < campaign->cell_count)
        return phrase_of("In %zu of %zu cells,", count, campaign->cell_count);
    return count == 1 ? phrase_of("In the only cell,") : phrase_of("In all %zu cells,", count);
}

static void add_status(json_t *sentences, const struct campaign *campaign, const char *status)
{
    size_t count = 0;
    const char *reason = NULL;
    for (size_t i = 0; i < campaign->cell_count; i++) {
        if (strcmp(result_status(&campaign->cells[i]), status) != 0)
            continue;
        reason = reason ?: result_last_text(&campaign->cells[i], status, "reason");
        count++;
    }
    const char *lead = !reason ? "" : count > 1 ? "\nThe first reason: " : "\nThe reason: ";
    if (count)
        json_array_append_new(sentences, json_sprintf("%s there is no result (%s).%s%s",
                                                      scope(count, campaign).text, status, lead,
                                                      reason ?: ""));
}

static void add_missing(json_t *sentences, const struct campaign *campaign)
{
    size_t planned = 0;
    for (size_t i = 0; i < json_array_size(campaign->headers); i++)
        planned += (size_t)json_integer_value(
            member_at(json_array_get(campaign->headers, i), "plan.cells"));
    if (!campaign->cell_count)
        json_array_append_new(sentences, json_string("There are no records yet."));
    else if (planned > campaign->cell_count)
        json_array_append_new(sentences,
                              json_sprintf("Only %zu of the %zu planned cells were recorded.",
                                           campaign->cell_count, planned));
}

static void add_input_notes(json_t *sentences, const struct campaign *campaign)
{
    json_auto_t *notes = json_object();
    count_input_notes(notes, campaign->cells, campaign->cell_count);
    const char *note;
    json_t *count;
    json_object_foreach(notes, note, count) {
        AUTO_FREE char *clause = format_text("%s", note);
        if (has_ending(clause, ".") && !isupper((unsigned char)clause[1])) /* others name a file */
            *clause = (char)tolower((unsigned char)*clause);
        json_array_append_new(
            sentences,
            json_sprintf("%s %s", scope((size_t)json_integer_value(count), campaign).text, clause));
    }
}

static void add_contradictions(json_t *sentences, const struct campaign *campaign,
                               const json_t *contradictions)
{
    size_t count = json_object_size(contradictions), named = 0;
    if (!count)
        return;
    AUTO_FREE struct result *cells = allocate(campaign->cell_count, sizeof *cells);
    size_t searches = campaign_select(campaign, "throughput", cells);
    json_auto_t *axes = results_axes(cells, searches);
    axes_abbreviate(axes);
    AUTO_FREE char *labels = NULL;
    for (size_t i = 0; i < searches && named < CONTRADICTED_NAMED; i++) {
        if (!contradiction_of(contradictions, &cells[i]))
            continue;
        AUTO_FREE char *label = result_label(axes, &cells[i]);
        text_append(&labels, "; ", label);
        named++;
    }
    json_array_append_new(
        sentences, json_sprintf("%s other trials contradict the throughput (†), which should not "
                                "be taken for the DUT's limit.\n%s%s%sA stall of the tester's or "
                                "the DUT's machine does that. Measure again.",
                                scope(count, campaign).text, labels ?: "",
                                named < count ? "; and more" : "", labels && *labels ? ". " : ""));
}

json_t *campaign_cautions(const struct campaign *campaign, const json_t *contradictions)
{
    json_t *sentences = json_array();
    add_missing(sentences, campaign);
    add_contradictions(sentences, campaign, contradictions);
    add_status(sentences, campaign, "failed");
    add_status(sentences, campaign, "invalid");
    add_status(sentences, campaign, "skipped");
    add_input_notes(sentences, campaign);
    json_array_append_new(sentences, lab_share_sentence(campaign->cells, campaign->cell_count));
    for (size_t i = 0; i < COUNT_OF(cautions); i++) {
        size_t count = 0;
        for (size_t j = 0; j < campaign->cell_count; j++)
            count += cautions[i].applies(&campaign->cells[j]);
        if (count)
            json_array_append_new(
                sentences, json_sprintf("%s %s", scope(count, campaign).text, cautions[i].text));
    }
    return sentences;
}
