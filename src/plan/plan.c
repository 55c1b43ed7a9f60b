#include "plan.h"

#include <stdlib.h>

#include "common/memory.h"
#include "keys.h"
#include "resolve.h"
#include "scenario.h"

/* A double, so that any product can be counted. */
static double grid_cells(json_t *grid)
{
    double cells = 1;
    const char *name;
    json_t *values;
    json_object_foreach(grid, name, values)
        cells *= (double)json_array_size(values);
    return cells;
}

static bool read_words(const char *const *words, size_t count, json_t *overrides,
                       const char **scenario)
{
    for (size_t i = 0; i < count; i++) {
        const char *equals = strchr(words[i], '=');
        AUTO_FREE char *name = format_text("%.*s", (int)strcspn(words[i], "="), words[i]);
        if (equals && !grid_add(overrides, name, equals + 1))
            return false;
        if (!equals && *scenario)
            return fail("'%s' is not KEY=VALUE, and '%s' was taken as the scenario", words[i],
                        *scenario);
        if (!equals)
            *scenario = words[i];
    }
    return true;
}

/* Grids that the overrides have made equal would only repeat each other's cells. */
static void override(json_t *grids, json_t *overrides)
{
    json_auto_t *originals = json_object(); /* by what each has become */
    for (size_t i = 0; i < json_array_size(grids);) {
        json_t *grid = json_array_get(grids, i);
        json_auto_t *original = json_copy(grid);
        json_object_update(grid, overrides);
        AUTO_FREE char *text = json_dumps(grid, JSON_SORT_KEYS);
        const json_t *first = json_object_get(originals, text);
        if (first && !json_equal(first, original)) {
            json_array_remove(grids, i);
            continue;
        }
        json_object_set(originals, text, original);
        i++;
    }
}

static bool load_scenario(const char *name, struct plan *plan)
{
    struct scenario scenario;
    bool loaded = scenario_load(name, &scenario);
    json_decref(plan->grids);
    *plan = (struct plan){scenario.name, scenario.path, scenario.title, scenario.grids,
                          .overrides = plan->overrides};
    return loaded;
}

bool plan_build(const char *const *words, size_t count, struct plan *plan)
{
    *plan = (struct plan){.grids = json_array(), .overrides = json_object()};
    json_t *overrides = plan->overrides;
    const char *scenario = NULL;
    if (!read_words(words, count, overrides, &scenario) ||
        (scenario && !load_scenario(scenario, plan)))
        return false;
    if (!scenario)
        json_array_append_new(plan->grids, json_object());
    override(plan->grids, overrides);
    double cells = 0;
    for (size_t i = 0; i < json_array_size(plan->grids); i++)
        cells += grid_cells(json_array_get(plan->grids, i));
    if (cells > PLAN_CELLS_MAX)
        return fail("the plan has %.15g cells, and the limit is %d", cells, PLAN_CELLS_MAX);
    plan->cell_count = (size_t)cells;
    return true;
}

void plan_free(struct plan *plan)
{
    free(plan->name);
    free(plan->path);
    free(plan->title);
    json_decref(plan->overrides);
    json_decref(plan->grids);
}

bool plan_cell(const struct plan *plan, size_t index, struct cell *cell)
{
    json_t *grid, *values;
    size_t place = index, cells;
    for (size_t i = 0;; i++, place -= cells) {
        grid = json_array_get(plan->grids, i);
        cells = (size_t)grid_cells(grid);
        if (place < cells)
            break;
    }
    json_auto_t *given = json_object();
    const char *name;
    json_object_foreach(grid, name, values) {
        cells /= json_array_size(values);
        json_object_set(given, name,
                        json_array_get(values, place / cells % json_array_size(values)));
    }
    bool resolved = cell_resolve(given, cell);
    cell->index = index;
    return resolved;
}
