#include "survey.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/file.h"
#include "common/memory.h"
#include "common/random.h"
#include "kernel/kernel.h"
#include "lab/shipped.h"
#include "measure/destinations.h"

#define INSTALL_S_PER_ROUTE 8e-6
#define COSTLY_SET_UP_S 1.0

/* Numbers texts in the order in which they first appear. */
static unsigned number_of(json_t *numbers, const char *text)
{
    if (!json_object_get(numbers, text))
        json_add_count(numbers, text, (int64_t)json_object_size(numbers));
    return (unsigned)json_get_count(numbers, text);
}

static bool is_new(json_t *seen, const char *text)
{
    size_t before = json_object_size(seen);
    return number_of(seen, text) == before;
}

static struct cell_outline outline_of(const struct cell *cell, json_t *boots, json_t *routers)
{
    bool installs = cell->lab->capabilities & CAN_CONFIGURE;
    double route_s = INSTALL_S_PER_ROUTE * fmax(1, cell->lab->slowness);
    double set_up_s = cell->lab->start_s + (installs ? route_s * (double)cell->route_count : 0);
    double trials_ns =
        (cell->measure->durations ? cell->measure->durations(cell) : 1) * (double)cell->duration_ns;
    return (struct cell_outline){
        .boot = number_of(boots, cell->boot_identity),
        .router = number_of(routers, lab_identity(cell)),
        .costly = set_up_s > COSTLY_SET_UP_S && !lab_must_restart(lab_identity(cell), cell),
        .always_restarts = lab_must_restart(lab_identity(cell), cell),
        .repeats = (unsigned)cell->repeats,
        .boot_s = cell->lab->boot_s,
        .set_up_s = set_up_s,
        .measure_s = (trials_ns + (double)cell->warmup_ns) / 1e9,
    };
}

static bool digest_ruleset(const char *path, uint64_t *digest)
{
    AUTO_FREE char *text = ruleset_read(path);
    *digest = 0;
    for (const char *next = text; next && *next; next++)
        *digest = random_next(&(uint64_t){*digest + (unsigned char)*next});
    return text;
}

/* Adds the digest of a file, or compares it with the one that is there. */
static bool note_input(json_t *inputs, const char *path,
                       bool (*digest_of)(const char *, uint64_t *))
{
    uint64_t digest;
    if (!digest_of(path, &digest))
        return false;
    AUTO_FREE char *text = format_text("%016" PRIx64, digest);
    const char *known = json_string_value(json_object_get(inputs, path));
    if (!known)
        json_object_set_new(inputs, path, json_string(text));
    return !known || strcmp(known, text) == 0 ||
           fail("%s has changed since the campaign began", path);
}

static bool note_inputs(json_t *inputs, const struct cell *cell, bool again)
{
    const char *routes = table_is_synthetic(cell->table.name) ? NULL : cell->table.name;
    bool is_remote = cell->lab->file && strcmp(cell->kernel, "running") == 0;
    AUTO_FREE char *kernel =
        cell->lab->capabilities & CAN_BOOT && !is_remote ? kernel_local_file(cell->kernel) : NULL;
    const struct {
        const char *path;
        bool (*digest_of)(const char *, uint64_t *);
    } files[] = {
        /* For a kernel that cannot be read, the lab has better advice. */
        {kernel && (again || access(kernel, R_OK) == 0) ? kernel : NULL, file_digest},
        {routes, table_digest},
        {cell->nft, digest_ruleset},
        {cell->path_file, file_digest},
        {cell->replay, file_digest},
        {cell->lab->file ? cell->lab->name : NULL, file_digest},
    };
    for (size_t i = 0; i < COUNT_OF(files); i++)
        if (files[i].path && (again || !json_object_get(inputs, files[i].path)) &&
            !note_input(inputs, files[i].path, files[i].digest_of))
            return false;
    return true;
}

bool survey_inputs_unchanged(const struct survey *survey, const struct cell *cell)
{
    return note_inputs(survey->inputs, cell, true);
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

/* A later record would overwrite the frames of an earlier one. */
static bool check_capture_is_own(const struct cell *cell, json_t *captures)
{
    if (cell->capture && (!is_new(captures, cell->capture) ||
                          (cell->replay && strcmp(cell->capture, cell->replay) == 0)))
        return fail(
            "capture=%s would be overwritten, or would overwrite; give each cell a file of its own",
            cell->capture);
    if (cell->capture && !file_check_writable(cell->capture))
        return false;
    if (cell->lab->capabilities & CAN_KEEP_TIME ||
        (is_new(captures, cell->lab_argument) && cell->repeats == 1))
        return true;
    return fail(
        "%s can hold the frames of one trial only; give each cell a file of its own, and one "
        "repeat",
        cell->lab_argument);
}

bool survey_plan(const struct plan *plan, struct shard shard, struct survey *survey)
{
    *survey = (struct survey){.inputs = json_object(), .varying = varying_keys(plan)};
    AUTO_FREE struct cell_outline *outlines = allocate(plan->cell_count, sizeof *outlines);
    json_auto_t *boots = json_object(), *routers = json_object(), *captures = json_object();
    size_t records = 0;
    for (size_t i = 0; i < plan->cell_count; i++) {
        AUTO(cell_free) struct cell cell = {0};
        if (!plan_cell(plan, i, &cell) || !note_inputs(survey->inputs, &cell, false) ||
            !check_capture_is_own(&cell, captures))
            return false;
        outlines[i] = outline_of(&cell, boots, routers);
        survey->needs_root |= cell.lab->needs_root;
        records += cell.repeats;
        if (records > CAMPAIGN_RECORDS_MAX)
            return fail("the plan has more than %d records", CAMPAIGN_RECORDS_MAX);
    }
    survey->schedule = schedule_make(outlines, plan->cell_count, shard);
    return true;
}

void survey_free(struct survey *survey)
{
    schedule_free(&survey->schedule);
    json_decref(survey->inputs);
    json_decref(survey->varying);
}

bool survey_try_settings(const struct plan *plan)
{
    json_auto_t *tried = json_object();
    for (size_t i = 0; i < plan->cell_count; i++) {
        AUTO(cell_free) struct cell cell = {0};
        if (!plan_cell(plan, i, &cell))
            return false;
        if (cell.lab->check && is_new(tried, cell.settings_identity) && !cell.lab->check(&cell))
            return false;
        if (destinations_need_misses(&cell) && is_new(tried, cell.table_identity) &&
            !destinations_check(&cell))
            return false;
    }
    return true;
}

char *survey_label(const struct survey *survey, const struct cell *cell)
{
    char *label = format_text("%s", json_object_size(survey->varying) ? "" : cell->measure->name);
    const char *name;
    json_t *unused;
    json_object_foreach(survey->varying, name, unused) {
        const char *value = json_string_value(json_object_get(cell->params, name));
        if (!value || !*value)
            continue;
        AUTO_FREE char *before = label;
        label = format_text("%s%s%s=%s", before, *before ? " " : "", name, value);
    }
    return label;
}
