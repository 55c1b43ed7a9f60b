#include "survey.h"

#include <stdlib.h>

#include "common/memory.h"
#include "files.h"
#include "measure/destinations.h"
#include "outline.h"
#include "plan/effect.h"
#include "results/store/members.h"

static void note_first(json_t *firsts, const char *text, const struct cell *cell)
{
    if (!json_object_get(firsts, text))
        json_add_count(firsts, text, (int64_t)cell->index);
}

bool survey_inputs_unchanged(const struct survey *survey, const struct cell *cell)
{
    return inputs_note(survey->inputs, cell, true);
}

/* The keys that were given, and not with the same one value in every grid. */
static json_t *varying_keys(const struct plan *plan)
{
    json_t *varying = json_object(), *grid, *values;
    const json_t *first = json_array_get(plan->grids, 0);
    size_t i;
    const char *name;
    json_auto_t *uses = json_object();
    json_array_foreach(plan->grids, i, grid)
        json_object_foreach(grid, name, values) {
            json_add_count(uses, name, 1);
            if (json_array_size(values) > 1 || !json_equal(values, json_object_get(first, name)))
                json_object_set_new(varying, name, json_true());
        }
    json_object_foreach(uses, name, values)
        if ((size_t)json_integer_value(values) < json_array_size(plan->grids))
            json_object_set_new(varying, name, json_true());
    return varying;
}

static bool check_outputs(json_t *outputs, json_t *inputs, const struct plan *plan)
{
    const char *path;
    json_t *unused;
    json_object_foreach(inputs, path, unused)
        if (!outputs_spare(outputs, path))
            return false;
    return !plan->path || outputs_spare(outputs, plan->path);
}

bool survey_plan(const struct plan *plan, struct shard shard, struct survey *survey)
{
    *survey = (struct survey){.inputs = json_object(),
                              .settings = json_object(),
                              .tables_to_miss = json_object(),
                              .varying = varying_keys(plan),
                              .idle = json_copy(plan->overrides),
                              .outlines = allocate(plan->cell_count, sizeof *survey->outlines),
                              .memory_bytes = outline_memory_bytes(),
                              .shard = shard};
    AUTO(outliner_free) struct outliner outliner = outliner_make();
    json_auto_t *outputs = json_object();
    size_t records = 0;
    for (size_t i = 0; i < plan->cell_count; i++) {
        AUTO(cell_free) struct cell cell = {0};
        if (!plan_cell(plan, i, &cell) || !inputs_note(survey->inputs, &cell, false) ||
            !outputs_note(outputs, &cell))
            return false;
        outline_cell(&outliner, &cell, survey->outlines);
        if (cell.precision > 0 && !(survey->precision > 0 && survey->precision <= cell.precision)) {
            survey->precision = cell.precision;
            survey->time_limit_ns = cell.time_limit_ns;
        }
        survey->rights |= rights_needed(&cell);
        if (cell.lab->check)
            note_first(survey->settings, cell.settings_identity, &cell);
        if (destinations_need_misses(&cell))
            note_first(survey->tables_to_miss, cell.table_identity, &cell);
        keep_idle_keys(survey->idle, &cell);
        records += cell.repeats;
        if (records > CAMPAIGN_RECORDS_MAX)
            return fail("the plan has more than %d records", CAMPAIGN_RECORDS_MAX);
    }
    survey->schedule = schedule_make(survey->outlines, plan->cell_count, shard);
    return check_outputs(outputs, survey->inputs, plan);
}

double survey_seconds(const struct survey *survey, const struct schedule *steps)
{
    return schedule_seconds(steps, survey->outlines, survey->memory_bytes);
}

void survey_free(struct survey *survey)
{
    free(survey->outlines);
    schedule_free(&survey->schedule);
    json_decref(survey->inputs);
    json_decref(survey->varying);
    json_decref(survey->idle);
    json_decref(survey->settings);
    json_decref(survey->tables_to_miss);
}

static bool check_each(const struct plan *plan, json_t *firsts, bool (*check)(const struct cell *))
{
    const char *identity;
    json_t *index;
    json_object_foreach(firsts, identity, index) {
        AUTO(cell_free) struct cell cell = {0};
        if (!plan_cell(plan, (size_t)json_integer_value(index), &cell) || !check(&cell))
            return false;
    }
    return true;
}

static bool check_with_lab(const struct cell *cell)
{
    return cell->lab->check(cell);
}

bool survey_try_settings(const struct survey *survey, const struct plan *plan)
{
    return rights_check(survey->rights) && check_each(plan, survey->settings, check_with_lab) &&
           check_each(plan, survey->tables_to_miss, destinations_check);
}

char *survey_label(const struct survey *survey, const struct cell *cell)
{
    char *label = NULL;
    const char *name;
    json_t *unused;
    json_object_foreach(survey->varying, name, unused)
        if (*member_text(cell->params, name)) {
            text_append(&label, " ", name);
            text_append(&label, "=", member_text(cell->params, name));
        }
    if (label)
        return label;
    name = json_object_iter_key(json_object_iter(survey->varying));
    return name ? format_text("no %s", name) : format_text("%s", cell->measure->name);
}
