#include "cells.h"

#include "common/memory.h"
#include "results/faults.h"
#include "results/members.h"
#include "results/summary.h"
#include "wording.h"

static json_t *table_texts(const struct result *cell, const struct metric *headline,
                           const json_t *medians)
{
    json_t *texts = json_object();
    for (const struct metric *metric = metrics; metric < metrics + metric_count; metric++)
        if ((metric == headline || metric_is_shown(metric, cell)) &&
            json_is_number(member_at(medians, metric->path)))
            json_object_set_new(texts, metric->path, json_string(median_text(cell, metric).text));
    return texts;
}

static json_t *describe_cell(const struct result *cell, json_t *evidence)
{
    const struct metric *headline = result_headline(cell);
    json_t *summary = result_summary(cell);
    json_object_update(summary, evidence);
    json_object_update_new(
        summary, json_pack("{sI ss? so}", "plan", (json_int_t)cell->plan, "headline",
                           headline ? headline->path : NULL, "texts",
                           table_texts(cell, headline, json_object_get(summary, "metrics"))));
    return summary;
}

/* Their texts go by the title of their column. */
static void add_fault_texts(json_t *list, const struct section *section)
{
    AUTO(grid_free) struct grid grid = {.row_count = section->count};
    add_faults(&grid, section->cells);
    for (const struct grid_column *column = grid.columns; column < grid.columns + grid.column_count;
         column++)
        for (size_t row = 0; row < grid.row_count; row++)
            if (column->texts[row] && *column->texts[row])
                json_object_set_new(json_object_get(json_array_get(list, row), "texts"),
                                    column->title, json_text(column->texts[row]));
}

static json_t *agreed_members(const json_t *list, const char *name)
{
    json_t *agreed = NULL, *cell, *value;
    size_t i;
    json_array_foreach(list, i, cell) {
        json_t *object = json_object_get(cell, name);
        if (!json_is_object(object))
            continue;
        agreed = agreed ?: json_copy(object);
        const char *key;
        void *next;
        json_object_foreach_safe(agreed, next, key, value)
        {
            if (!json_equal(value, json_object_get(object, key)))
                json_object_del(agreed, key);
        }
    }
    return agreed ?: json_object();
}

/* The objects belong to the records, so each is replaced and not changed. */
static json_t *extract_shared(json_t *list, const char *name)
{
    json_t *shared = agreed_members(list, name), *cell, *value;
    size_t i;
    json_array_foreach(list, i, cell) {
        json_t *object = json_object_get(cell, name);
        if (!json_is_object(object))
            continue;
        json_t *own = json_object();
        const char *key;
        json_object_foreach(object, key, value)
            if (!json_object_get(shared, key))
                json_object_set_nocheck(own, key, value);
        json_object_set_new(cell, name, own);
    }
    return shared;
}

json_t *section_cells(const struct section *section, const json_t *evidence)
{
    json_t *list = json_array();
    for (const struct result *cell = section->cells; cell < section->cells + section->count; cell++)
        json_array_append_new(list, describe_cell(cell, json_array_get(evidence, cell->arrival)));
    add_fault_texts(list, section);
    json_t *dut = extract_shared(list, "dut"), *tester = extract_shared(list, "tester");
    return json_pack("{so s{sO so so}}", "list", list, "shared", "params", section->fixed, "dut", dut,
                     "tester", tester);
}
