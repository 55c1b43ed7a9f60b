#include "past.h"

#include <sys/stat.h>

#include "common/memory.h"
#include "results/render/trend.h"
#include "results/stats/comparison.h"
#include "results/store/collection.h"
#include "results/store/timeline.h"

enum { UNFINISHED_MAX = 8, TREND_POINTS_MIN = 3 };

/* A pipe can be read only once. */
static bool are_folders(const char *const *paths, size_t count)
{
    struct stat status;
    for (size_t i = 0; i < count; i++)
        if (stat(paths[i], &status) != 0 || !S_ISDIR(status.st_mode))
            return false;
    return true;
}

/* Campaigns that were named side by side make a trend only if they repeat some cell. */
static bool add_trend(json_t *page, json_t *campaigns, bool is_one_folder)
{
    AUTO(history_free) struct history history = {0};
    if (!history_read(&history, campaigns, NULL) ||
        !history_find_changes(&history, DEFAULT_THRESHOLD))
        return false;
    bool is_wanted = is_one_folder;
    for (size_t i = 0; i < history.count; i++)
        is_wanted |= history.courses[i].count >= TREND_POINTS_MIN;
    if (is_wanted)
        json_object_update_new(page, json_pack("{so sb}", "trend", trend_json(&history),
                                               "only_newest", is_one_folder));
    return true;
}

bool past_load(json_t *past, struct campaign *campaign, const char *const *paths, size_t count)
{
    *campaign = (struct campaign){0};
    json_auto_t *found = are_folders(paths, count) ? campaigns_find(paths, count) : NULL;
    size_t campaigns = json_array_size(found);
    json_t *newest = json_array_get(found, campaigns - 1), *unfinished = json_array(), *path;
    size_t i;
    json_array_foreach(json_object_get(newest, "paths"), i, path)
        timelines_unfinished(unfinished, json_string_value(path), UNFINISHED_MAX);
    json_object_set_new(past, "unfinished", unfinished);
    if (campaigns >= (count == 1 ? 2 : TREND_POINTS_MIN) && !add_trend(past, found, count == 1))
        return false;
    if (campaigns < 2 || count > 1)
        return campaign_load(campaign, paths, count);
    return campaign_load_found(campaign, newest);
}
