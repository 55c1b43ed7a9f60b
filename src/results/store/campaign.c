#include "campaign.h"

#include <libgen.h>
#include <malloc.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "baseline.h"
#include "common/memory.h"
#include "folder.h"
#include "kernel_order.h"
#include "members.h"
#include "resume.h"

#define FOLDER_MEMBER "folder" /* added to each record */

struct loader {
    struct campaign *campaign;
    size_t capacity;
    json_t *files;  /* the set of files read, so that one named twice counts once */
    json_t *places; /* cell_name() to the place in campaign->cells */
    json_t *slots;  /* for this folder, "PLACE/REPEAT" to the place in that cell's records */
    const char *folder;
    json_t *file_folder; /* of the file being read, or null */
    size_t plan;
    const json_t *previous; /* the last record read */
};

static char *cell_name(size_t plan, const json_t *record)
{
    if (record_cell(record) != NO_CELL)
        return format_text("%zu/%ld", plan, record_cell(record));
    return json_dumps(json_object_get(record, "params"), JSON_COMPACT | JSON_SORT_KEYS);
}

static size_t add_cell(struct loader *loader, const json_t *record)
{
    struct campaign *campaign = loader->campaign;
    if (campaign->cell_count == loader->capacity) {
        loader->capacity = 2 * loader->capacity + 16;
        campaign->cells = reallocate(campaign->cells, loader->capacity, sizeof *campaign->cells);
    }
    campaign->cells[campaign->cell_count] = (struct result){
        .index = record_cell(record),
        .plan = loader->plan,
        .arrival = campaign->cell_count,
        .folder = loader->folder,
        .params = json_incref(json_object_get(record, "params")),
        .records = json_array(),
        .ok = json_array(),
    };
    return campaign->cell_count++;
}

/* An index alone does not decide it: files without a campaign.json may come from any plan. */
static struct result *find_cell(struct loader *loader, const json_t *record)
{
    AUTO_FREE char *name = cell_name(loader->plan, record);
    json_t *places = member_ensure(loader->places, name, json_array);
    for (size_t i = 0; i < json_array_size(places); i++) {
        struct result *cell =
            &loader->campaign->cells[json_integer_value(json_array_get(places, i))];
        if (json_equal(cell->params, json_object_get(record, "params")))
            return cell;
    }
    size_t place = add_cell(loader, record);
    json_array_append_new(places, json_integer((json_int_t)place));
    return &loader->campaign->cells[place];
}

/* Makes `object` use the values of `model` wherever they equal its own. */
static void share_equal(json_t *object, const json_t *model)
{
    const char *key;
    json_t *value;
    json_object_foreach(object, key, value) {
        json_t *other = json_object_get(model, key);
        if (json_equal(value, other))
            json_object_iter_set(object, json_object_key_to_iter(key), other);
        else if (json_is_object(other))
            share_equal(value, other);
    }
}

/* Most of a record repeats the one before, and one copy saves both memory and page faults. */
static void slim_record(struct loader *loader, const struct result *cell, json_t *record)
{
    json_object_set(record, "params", cell->params);
    share_equal(record, loader->previous);
    loader->previous = record;
}

static void add_record(void *context, json_t *record)
{
    struct loader *loader = context;
    struct result *cell = find_cell(loader, record);
    slim_record(loader, cell, record);
    json_object_set(record, FOLDER_MEMBER, loader->file_folder);
    AUTO_FREE char *name = format_text("%zu/%u", cell->arrival, record_repeat(record));
    const json_t *slot = json_object_get(loader->slots, name);
    if (slot) {
        json_array_set(cell->records, (size_t)json_integer_value(slot), record);
        return;
    }
    json_int_t next = (json_int_t)json_array_size(cell->records);
    json_object_set_new(loader->slots, name, json_integer(next));
    json_array_append(cell->records, record);
}

static bool choose_plan(struct loader *loader, const char *folder)
{
    AUTO_FREE char *path = format_text("%s/" HEADER_FILE, folder);
    json_auto_t *header = access(path, F_OK) == 0 ? header_read(path) : json_object();
    if (!header)
        return false;
    json_t *headers = loader->campaign->headers;
    for (loader->plan = 0; loader->plan < json_array_size(headers); loader->plan++)
        if (same_experiment(json_array_get(headers, loader->plan), header))
            return true;
    json_array_append(headers, header);
    return true;
}

static bool load_file(struct loader *loader, const char *file, bool is_regular)
{
    AUTO_FREE char *copy = format_text("%s", file);
    json_auto_t *folder = is_regular ? json_string_nocheck(dirname(copy)) : json_null();
    loader->file_folder = folder;
    json_object_clear(loader->slots);
    json_auto_t *known = json_object();
    struct record_reader reader = {.visit = add_record, .context = loader, .known = known};
    return records_read(file, &reader);
}

static bool load_path(struct loader *loader, const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return fail("cannot read %s: %m", path);
    if (!choose_plan(loader, path))
        return false;
    AUTO_FREE char *file = format_text(S_ISDIR(status.st_mode) ? "%s/" RECORDS_FILE : "%s", path);
    if (stat(file, &status) != 0)
        return fail("%s is not a campaign: " RECORDS_FILE ": %m", path);
    AUTO_FREE char *identity =
        format_text("%ju/%ju", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino);
    if (json_object_get(loader->files, identity))
        return true;
    json_object_set_new(loader->files, identity, json_true());
    return load_file(loader, file, S_ISREG(status.st_mode));
}

static bool load_shards(struct loader *loader, const char *path)
{
    json_auto_t *shards = folder_shards(path);
    loader->folder = path;
    for (size_t i = 0; i < json_array_size(shards); i++)
        if (!load_path(loader, json_string_value(json_array_get(shards, i))))
            return false;
    return shards != NULL;
}

static int in_plan_order(const void *left, const void *right)
{
    const struct result *a = left, *b = right;
    if (a->plan != b->plan)
        return a->plan < b->plan ? -1 : 1;
    if (a->index != b->index)
        return a->index < b->index ? -1 : 1;
    return a->arrival < b->arrival ? -1 : 1;
}

static void pick_ok(struct result *cell)
{
    size_t i;
    json_t *record;
    json_array_foreach(cell->records, i, record)
        if (member_is(record, "status", "ok"))
            json_array_append(cell->ok, record);
}

/* A plan is one grid after another, each the product of its lists. */
static const json_t *grid_at(const json_t *header, long index)
{
    double end = 0;
    size_t i;
    json_t *grid, *values;
    json_array_foreach(member_at(header, "plan.grids"), i, grid) {
        double cells = 1;
        const char *key;
        json_object_foreach(grid, key, values)
            cells *= (double)json_array_size(values);
        end += cells;
        if ((double)index < end)
            return index != NO_CELL && json_is_object(grid) ? grid : NULL;
    }
    return NULL;
}

/* Two cells have one index where pooled testbeds gave a key different defaults. */
static void find_grids(struct campaign *campaign)
{
    struct result *cells = campaign->cells;
    bool one_plan = json_array_size(campaign->headers) == 1;
    for (size_t i = 1; i < campaign->cell_count; i++)
        one_plan &= cells[i].index != cells[i - 1].index;
    for (size_t i = 0; i < campaign->cell_count; i++) {
        cells[i].grid = grid_at(json_array_get(campaign->headers, cells[i].plan), cells[i].index);
        cells[i].named_by_grid = one_plan && cells[i].grid;
    }
}

bool campaign_load(struct campaign *campaign, const char *const *paths, size_t count)
{
    mallopt(M_MXFAST, 0); /* merging millions of freed values later, from a cold cache, costs 15% */
    *campaign = (struct campaign){.headers = json_array()};
    json_auto_t *files = json_object(), *places = json_object(), *slots = json_object();
    struct loader loader = {.campaign = campaign, .files = files, .places = places, .slots = slots};
    for (size_t i = 0; i < count; i++)
        if (!load_shards(&loader, paths[i]))
            return false;
    if (campaign->cell_count)
        qsort(campaign->cells, campaign->cell_count, sizeof *campaign->cells, in_plan_order);
    for (size_t i = 0; i < campaign->cell_count; i++)
        pick_ok(&campaign->cells[i]);
    find_grids(campaign);
    baselines_link(campaign->cells, campaign->cell_count);
    cells_order_kernels(campaign->cells, campaign->cell_count);
    return true;
}

void campaign_free(struct campaign *campaign)
{
    for (size_t i = 0; i < campaign->cell_count; i++) {
        json_decref(campaign->cells[i].params);
        json_decref(campaign->cells[i].records);
        json_decref(campaign->cells[i].ok);
    }
    free(campaign->cells);
    json_decref(campaign->headers);
}

size_t campaign_select(const struct campaign *campaign, const char *measure, struct result *cells)
{
    size_t count = 0;
    for (size_t i = 0; i < campaign->cell_count; i++)
        if (member_is(campaign->cells[i].params, "measure", measure))
            cells[count++] = campaign->cells[i];
    return count;
}

const char *record_folder(const json_t *record)
{
    return json_string_value(json_object_get(record, FOLDER_MEMBER));
}
