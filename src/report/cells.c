#include "cells.h"

#include <gsl/gsl_statistics_double.h>

#include "command.h"
#include "common/memory.h"
#include "evidence.h"
#include "results/render/changes.h"
#include "results/render/faults.h"
#include "results/render/summary.h"
#include "results/stats/contradictions.h"
#include "results/stats/series.h"
#include "results/store/members.h"

static json_t *table_texts(const struct result *cell, const json_t *medians, bool any_drops)
{
    json_t *texts = json_object();
    const struct table_column *column = result_view(cell)->columns;
    for (; column && column->path; column++)
        if (column_is_shown(column, cell, any_drops) &&
            json_is_number(member_at(medians, column->path)))
            json_object_set_new(
                texts, column->path,
                json_string(result_figure_text(cell, metric_at(column->path)).text));
    return texts;
}

static json_t *implied_keys(const struct section *section, const struct result *cell)
{
    json_t *keys = json_array(), *unused;
    const char *key;
    json_object_foreach(section->free_axes, key, unused)
        if (result_implies(cell, key))
            json_array_append_new(keys, json_string(key));
    return keys;
}

/* RFC 9004 wants these beside the mean of the longest bursts. */
static json_t *burst_spread(const struct result *cell)
{
    AUTO(samples_free) struct samples frames = result_samples(cell, "burst_frames");
    if (frames.count < 2)
        return NULL;
    return json_pack("[fff]", gsl_stats_min(frames.values, 1, frames.count),
                     gsl_stats_max(frames.values, 1, frames.count),
                     gsl_stats_sd(frames.values, 1, frames.count));
}

static json_t *describe_cell(const struct section *section, const struct result *cell,
                             json_t *evidence)
{
    const struct metric *headline = result_headline(cell);
    json_t *summary = result_summary(cell);
    json_object_update(summary, evidence);
    /* clang-format off */
    json_object_update_new(summary, json_pack("{sI so so ss? ss* so* so}",
        "plan", (json_int_t)cell->plan,
        "command", cell_command(section, cell),
        "implied", implied_keys(section, cell),
        "headline", headline ? headline->path : NULL,
        "contradiction", contradiction_of(section->contradictions, cell),
        "spread", burst_spread(cell),
        "texts", table_texts(cell, json_object_get(summary, "metrics"), section->any_drops)));
    /* clang-format on */
    return summary;
}

/* Their texts go by the title of their column. */
static void add_fault_texts(json_t *texts, const struct grid *faults, size_t row)
{
    for (size_t i = 0; i < faults->column_count; i++) {
        const char *text = faults->columns[i].texts[row];
        if (text)
            json_object_set_new(texts, faults->columns[i].title, json_text(text));
    }
}

static json_t *agreed_members(const struct section *section, const char *machine)
{
    json_t *agreed = NULL, *value;
    for (size_t i = 0; i < section->count; i++) {
        json_t *members = result_machine(&section->cells[i], machine);
        if (!members)
            continue;
        agreed = agreed ?: json_copy(members);
        const char *key;
        void *next;
        json_object_foreach_safe(agreed, next, key, value)
        {
            if (!json_equal(value, json_object_get(members, key)))
                json_object_del(agreed, key);
        }
    }
    return agreed ?: json_object();
}

json_t *cells_shared(const struct section *section)
{
    return json_pack("{sO so so}", "params", section->fixed, "dut", agreed_members(section, "dut"),
                     "tester", agreed_members(section, "tester"));
}

/* The object belongs to a record, so it is replaced and not changed. */
static void omit_shared(json_t *cell, const json_t *shared, const char *machine)
{
    json_t *members = json_object_get(cell, machine), *value;
    if (!json_is_object(members))
        return;
    json_t *own = json_object();
    const char *key;
    json_object_foreach(members, key, value)
        if (!json_object_get(json_object_get(shared, machine), key))
            json_object_set_nocheck(own, key, value);
    json_object_set_new(cell, machine, own);
}

/* An array with each cell's change against its baseline, as in the table of show, or null. */
static json_t *list_changes(const struct section *section)
{
    AUTO(pairing_free) struct pairing pairing = {0};
    AUTO(comparison_free) struct comparison comparison = {0};
    json_t *changes = json_array();
    for (size_t i = 0; i < section->count; i++)
        json_array_append_new(changes, json_null());
    if (pair_with_baselines(&pairing, section->cells, section->count))
        (void)comparison_make(&comparison, &pairing, NULL, DEFAULT_THRESHOLD);
    for (size_t i = 0; i < comparison.count; i++) {
        const struct finding *finding = &comparison.findings[i];
        struct change_texts texts = change_texts(finding);
        json_array_set_new(changes, (size_t)(finding->pair.after - section->cells),
                           json_pack("{ss ss ss ss ss?}", "change", texts.change.text, "interval",
                                     texts.interval.text, "ns", texts.ns.text, "verdict",
                                     proof_text(finding), "remark", finding->remark));
    }
    return changes;
}

void cells_write(const struct section *section, const json_t *shared, FILE *out)
{
    json_auto_t *evidence = section_evidence(section), *changes = list_changes(section);
    AUTO(grid_free) struct grid faults = {.row_count = section->count};
    add_faults(&faults, section->cells);
    for (size_t i = 0; i < section->count; i++) {
        json_t *cell = describe_cell(section, &section->cells[i], json_array_get(evidence, i));
        add_fault_texts(json_object_get(cell, "texts"), &faults, i);
        json_object_set(cell, "against", json_array_get(changes, i));
        omit_shared(cell, shared, "dut");
        omit_shared(cell, shared, "tester");
        write_element(cell, i, out);
    }
}
