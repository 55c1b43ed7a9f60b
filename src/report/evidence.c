#include "evidence.h"

#include <libgen.h>
#include <sys/stat.h>

#include "common/memory.h"
#include "flame.h"
#include "results/folder.h"
#include "results/members.h"
#include "results/metric.h"

struct search {
    json_t *wanted; /* record_name() to a list of [typical metrics, the cell's evidence] */
    const char *folder;
    size_t flames;
};

static char *record_name(const json_t *record)
{
    if (record_cell(record) == NO_CELL)
        return json_dumps(json_object_get(record, "params"), JSON_COMPACT | JSON_SORT_KEYS);
    return format_text("%ld/%u", record_cell(record), record_repeat(record));
}

/* The second reading costs as much as the first, so it is spared where it can find nothing. */
static bool may_have_evidence(const struct result *cell, const json_t *typical)
{
    static const char *const without_ladder[] = {"burst", "churn", "flood", "load", "lookup"};
    for (size_t i = 0; i < COUNT_OF(without_ladder); i++)
        if (member_is(cell->params, "measure", without_ladder[i]))
            return member_at(typical, "profile.folded") != NULL;
    return true;
}

static void want_typical(json_t *wanted, const struct result *cell, json_t *evidence)
{
    json_t *typical = result_typical_metrics(cell), *record;
    if (!may_have_evidence(cell, typical))
        return;
    size_t i;
    json_array_foreach(cell->ok, i, record) {
        if (json_object_get(record, "metrics") != typical)
            continue;
        AUTO_FREE char *name = record_name(record);
        json_array_append_new(member_ensure(wanted, name, json_array),
                              json_pack("[OO]", typical, evidence));
        return;
    }
}

static json_t *list_trials(const json_t *trials)
{
    json_t *list = json_array(), *trial;
    size_t i;
    json_array_foreach(trials, i, trial) {
        const json_t *discarded = json_object_get(trial, "discarded");
        json_array_append_new(list,
                              json_pack("[O?O?O?b]", json_object_get(trial, "offered_pps"),
                                        json_object_get(trial, "forwarded_pps"),
                                        json_object_get(trial, "loss_ratio"),
                                        json_is_string(discarded) || json_is_true(discarded)));
    }
    return list;
}

static void add_flame(struct search *search, json_t *evidence, const char *path)
{
    json_t *flame = NULL;
    if (search->flames++ < FLAMES_MAX)
        flame = flame_read(search->folder, path);
    else
        failure_set("a report holds %d flame graphs; these stacks are in %s", FLAMES_MAX, path);
    json_object_set_new(evidence, flame ? "flame" : "flame_error",
                        flame ?: json_text(failure_message()));
}

/* Pooled folders repeat their numbers, so a record is known by its metrics. */
static void visit(void *context, json_t *record)
{
    struct search *search = context;
    AUTO_FREE char *name = record_name(record);
    json_t *measured = json_object_get(record, "metrics"), *want;
    json_auto_t *trials = json_incref(json_object_get(measured, "trials"));
    json_object_del(measured, "trials");
    const char *folded = json_string_value(member_at(measured, "profile.folded"));
    size_t i;
    json_array_foreach(json_object_get(search->wanted, name), i, want) {
        json_t *evidence = json_array_get(want, 1);
        if (json_object_size(evidence) || !json_equal(json_array_get(want, 0), measured))
            continue;
        if (json_array_size(trials))
            json_object_set_new(evidence, "trials", list_trials(trials));
        if (folded)
            add_flame(search, evidence, folded);
        return;
    }
}

/* A pipe was emptied by the first reading, and is passed over. */
static bool search_path(struct search *search, const char *path)
{
    struct stat status;
    bool is_folder = stat(path, &status) == 0 && S_ISDIR(status.st_mode);
    AUTO_FREE char *file = format_text(is_folder ? "%s/" RECORDS_FILE : "%s", path);
    if (stat(file, &status) != 0 || !S_ISREG(status.st_mode))
        return true;
    AUTO_FREE char *folder = format_text("%s", file);
    search->folder = dirname(folder);
    return records_read(
        file, &(struct record_reader){.visit = visit, .context = search, .unwanted = "dut"});
}

static bool search_shards(struct search *search, const char *path)
{
    json_auto_t *shards = folder_shards(path);
    for (size_t i = 0; i < json_array_size(shards); i++)
        if (!search_path(search, json_string_value(json_array_get(shards, i))))
            return false;
    return shards != NULL;
}

json_t *evidence_gather(const struct campaign *campaign, const char *const *paths, size_t count)
{
    json_auto_t *evidence = json_array(), *wanted = json_object();
    for (size_t i = 0; i < campaign->cell_count; i++)
        json_array_append_new(evidence, json_object());
    for (const struct result *cell = campaign->cells; cell < campaign->cells + campaign->cell_count;
         cell++)
        want_typical(wanted, cell, json_array_get(evidence, cell->arrival));
    struct search search = {.wanted = wanted};
    for (size_t i = 0; i < count && json_object_size(wanted); i++)
        if (!search_shards(&search, paths[i]))
            return NULL;
    return json_incref(evidence);
}
