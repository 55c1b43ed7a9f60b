#include "collection.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/memory.h"
#include "folder.h"
#include "members.h"
#include "resume.h"

enum { DEPTH_MAX = 4 }; /* such as year, month, night and shard */

static const char *path_at(const json_t *paths, size_t i)
{
    return json_string_value(json_array_get(paths, i));
}

/* An empty object where there is none; NULL if it is damaged. */
static json_t *header_of(const char *folder)
{
    AUTO_FREE char *path = format_text("%s/" HEADER_FILE, folder);
    return access(path, F_OK) == 0 ? header_read(path) : json_object();
}

static void note_slot(void *slots, json_t *record)
{
    AUTO_FREE char *name = format_text("%ld/%u", record_cell(record), record_repeat(record));
    json_object_set(slots, name, json_true());
}

static bool are_shards(const json_t *paths)
{
    json_auto_t *first = header_of(path_at(paths, 0)), *slots = json_object(),
                *known = json_object();
    for (size_t i = 0; i < json_array_size(paths); i++) {
        json_auto_t *header = header_of(path_at(paths, i)), *own = json_object();
        AUTO_FREE char *file = format_text("%s/" RECORDS_FILE, path_at(paths, i));
        if (!json_object_size(first) || !json_object_size(header) ||
            !same_experiment(first, header) ||
            !records_read(file, &(struct record_reader){note_slot, own, .known = known}))
            return false;
        size_t expected = json_object_size(slots) + json_object_size(own);
        json_object_update(slots, own);
        if (json_object_size(slots) < expected)
            return false;
    }
    return true;
}

struct finder {
    json_t *found;
    json_t *seen; /* the set of files and folders, so that one named twice counts once */
};

static bool add_campaign(struct finder *finder, const char *name, json_t *paths)
{
    json_auto_t *header = header_of(path_at(paths, 0));
    json_array_append_new(finder->found,
                          json_pack("{so sO ss}", "name", json_text(name), "paths", paths,
                                    "started", member_text(header, "started")));
    return header;
}

static bool add_path(struct finder *finder, const char *path, int depth);

static bool add_paths(struct finder *finder, const char *name, json_t *paths, int depth)
{
    if (json_array_size(paths) > 1 && are_shards(paths))
        return add_campaign(finder, name, paths);
    for (size_t i = 0; i < json_array_size(paths); i++)
        if (!add_path(finder, path_at(paths, i), depth))
            return false;
    return true;
}

/* Only a path that the user named has to hold a campaign. */
static bool add_path(struct finder *finder, const char *path, int depth)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return fail("cannot read %s: %m", path);
    AUTO_FREE char *identity =
        format_text("%ju/%ju", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino);
    if (json_object_get(finder->seen, identity))
        return true;
    json_object_set(finder->seen, identity, json_true());
    AUTO_FREE char *records = format_text("%s/" RECORDS_FILE, path);
    if (!S_ISDIR(status.st_mode) || access(records, F_OK) == 0) {
        json_auto_t *alone = json_pack("[o]", json_string_nocheck(path));
        return add_campaign(finder, path, alone);
    }
    json_auto_t *inside = depth < DEPTH_MAX ? folder_subfolders(path) : json_array();
    size_t before = json_array_size(finder->found);
    return add_paths(finder, path, inside, depth + 1) &&
           (depth || json_array_size(finder->found) > before ||
            fail("%s is not a campaign, and holds none", path));
}

struct place {
    json_t *found;
    size_t number;
};

static int oldest_first(const void *left, const void *right)
{
    const struct place *a = left, *b = right;
    return strcmp(member_text(a->found, "started"), member_text(b->found, "started"))
               ?: a->number < b->number ? -1
                                        : 1;
}

json_t *campaigns_find(const char *const *paths, size_t count)
{
    json_auto_t *found = json_array(), *seen = json_object(), *given = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(given, json_string_nocheck(paths[i]));
    if (!add_paths(&(struct finder){found, seen}, paths[0], given, 0))
        return NULL;
    AUTO_FREE struct place *places = allocate(json_array_size(found), sizeof *places);
    for (size_t i = 0; i < json_array_size(found); i++)
        places[i] = (struct place){json_array_get(found, i), i};
    qsort(places, json_array_size(found), sizeof *places, oldest_first);
    json_t *sorted = json_array();
    for (size_t i = 0; i < json_array_size(found); i++)
        json_array_append(sorted, places[i].found);
    return sorted;
}

bool campaign_load_found(struct campaign *campaign, const json_t *found)
{
    const json_t *list = json_object_get(found, "paths");
    AUTO_FREE const char **paths = allocate(json_array_size(list), sizeof *paths);
    for (size_t i = 0; i < json_array_size(list); i++)
        paths[i] = path_at(list, i);
    bool loaded = campaign_load(campaign, paths, json_array_size(list));
    json_object_set(json_array_get(campaign->headers, 0), "paths",
                    (json_t *)list); /* for the cells' folders */
    return loaded;
}

const char *campaign_label(const struct campaign *campaign)
{
    const char *label = campaign->cell_count ? member_text(campaign->cells->params, "label") : "";
    for (size_t i = 1; i < campaign->cell_count; i++)
        if (!member_is(campaign->cells[i].params, "label", label))
            return "";
    return label;
}
