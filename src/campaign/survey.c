#include "survey.h"

#include <math.h>
#include <stdlib.h>

#include "common/memory.h"
#include "files.h"
#include "measure/destinations.h"
#include "plan/effect.h"
#include "results/store/members.h"

#define INSTALL_S_PER_ROUTE 8e-6
#define COSTLY_INSTALL_S 2.0 /* and more than the measurement itself takes */

/* Numbers texts in the order in which they first appear. */
static unsigned number_of(json_t *numbers, const char *text)
{
    if (!json_object_get(numbers, text))
        json_add_count(numbers, text, (int64_t)json_object_size(numbers));
    return (unsigned)json_get_count(numbers, text);
}

static void note_first(json_t *firsts, const char *text, const struct cell *cell)
{
    if (!json_object_get(firsts, text))
        json_add_count(firsts, text, (int64_t)cell->index);
}

static struct cell_outline outline_of(const struct cell *cell, json_t *boots, json_t *routers)
{
    bool installs = cell->lab->capabilities & CAN_CONFIGURE;
    double route_s = INSTALL_S_PER_ROUTE * fmax(1, cell->lab->slowness);
    double install_s = installs ? route_s * (double)cell->route_count : 0;
    double trials_ns =
        (cell->measure->durations ? cell->measure->durations(cell) : 1) * (double)cell->duration_ns;
    double measure_s = (trials_ns + (double)cell->warmup_ns) / 1e9;
    bool always_restarts = lab_must_restart(lab_identity(cell), cell);
    return (struct cell_outline){
        .boot = number_of(boots, cell->boot_identity),
        .router = number_of(routers, lab_identity(cell)),
        .costly = install_s > fmax(COSTLY_INSTALL_S, measure_s) && !always_restarts,
        .always_restarts = always_restarts,
        .repeats = (unsigned)cell->repeats,
        .boot_s = cell->lab->boot_s,
        .set_up_s = cell->lab->start_s + install_s,
        .measure_s = measure_s,
    };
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
                              .idle = json_copy(plan->overrides)};
    AUTO_FREE struct cell_outline *outlines = allocate(plan->cell_count, sizeof *outlines);
    json_auto_t *boots = json_object(), *routers = json_object(), *outputs = json_object();
    size_t records = 0;
    for (size_t i = 0; i < plan->cell_count; i++) {
        AUTO(cell_free) struct cell cell = {0};
        if (!plan_cell(plan, i, &cell) || !inputs_note(survey->inputs, &cell, false) ||
            !outputs_note(outputs, &cell))
            return false;
        outlines[i] = outline_of(&cell, boots, routers);
        survey->needs_root |= cell.lab->needs_root;
        if (cell.lab->check)
            note_first(survey->settings, cell.settings_identity, &cell);
        if (destinations_need_misses(&cell))
            note_first(survey->tables_to_miss, cell.table_identity, &cell);
        keep_idle_keys(survey->idle, &cell);
        records += cell.repeats;
        if (records > CAMPAIGN_RECORDS_MAX)
            return fail("the plan has more than %d records", CAMPAIGN_RECORDS_MAX);
    }
    survey->schedule = schedule_make(outlines, plan->cell_count, shard);
    return check_outputs(outputs, survey->inputs, plan);
}

void survey_free(struct survey *survey)
{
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
    return check_each(plan, survey->settings, check_with_lab) &&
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
