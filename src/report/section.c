#include "section.h"

#include <stdlib.h>

#include "common/memory.h"
#include "results/render/labels.h"
#include "results/store/members.h"

static bool plans_share_keys(const struct section *section)
{
    if (section->cells[0].plan == section->cells[section->count - 1].plan)
        return false;
    json_auto_t *plans = json_object();
    for (const struct result *cell = section->cells; cell < section->cells + section->count;
         cell++) {
        AUTO_FREE char *keys = json_dumps(cell->params, JSON_COMPACT | JSON_SORT_KEYS);
        if (json_object_get(plans, keys) && json_get_count(plans, keys) != (int64_t)cell->plan)
            return true;
        json_object_set_new(plans, keys, json_integer((json_int_t)cell->plan));
    }
    return false;
}

/* Shards of a plan lie in several folders, and the first names them all. */
static void name_folders(struct section *section)
{
    json_t *folders = member_ensure(section->axes, CAMPAIGN_KEY, json_object);
    const struct result *first = section->cells;
    for (struct result *cell = section->cells; cell < section->cells + section->count; cell++) {
        first = cell->plan == first->plan ? first : cell;
        json_t *folder = json_text(first->folder);
        json_object_set_new(cell->params, CAMPAIGN_KEY, folder);
        member_ensure(folders, json_string_value(folder), json_true);
    }
}

static void copy_member(json_t *to, const json_t *from, const char *key)
{
    json_t *member = json_object_get(from, key);
    if (member)
        json_object_set_nocheck(to, key, member);
}

/* Pairing reads every key of every cell, and most keys never vary. */
static void split_keys(struct section *section)
{
    const char *key;
    json_t *unused;
    section->fixed = json_copy(section->cells->params);
    json_object_foreach(section->axes, key, unused)
        json_object_del(section->fixed, key);
    for (struct result *cell = section->cells; cell < section->cells + section->count; cell++) {
        json_t *own = json_object();
        copy_member(own, cell->params, "measure");
        json_object_foreach(section->axes, key, unused)
            copy_member(own, cell->params, key);
        cell->params = own;
    }
}

static void find_axes(struct section *section)
{
    section->axes = results_axes(section->cells, section->count);
    split_keys(section);
    if (plans_share_keys(section))
        name_folders(section);
    axes_abbreviate(section->axes);
    section->free_axes = json_copy(section->axes);
    axes_prefer_labels(section->free_axes, section->count);
}

/* A pairing leaves out the keys that follow from the one that it goes along. */
static void drop_followers(struct section *section, const struct contrast *contrast)
{
    const char *key;
    json_t *unused;
    json_object_foreach(section->axes, key, unused)
        if (strcmp(key, contrast->key) != 0 && !json_object_get(contrast->pairing.keys, key))
            json_object_del(section->free_axes, key);
}

static void pair_along_axes(struct section *section)
{
    const struct campaign part = {.cells = section->cells, .cell_count = section->count};
    section->contrasts = allocate(json_object_size(section->axes), sizeof *section->contrasts);
    const char *key;
    json_t *unused;
    json_object_foreach(section->axes, key, unused) {
        if (!json_object_get(section->free_axes, key))
            continue;
        struct contrast *contrast = &section->contrasts[section->contrast_count++];
        contrast->key = key;
        (void)pair_along(&contrast->pairing, &part, key); /* it may well find no pair */
        drop_followers(section, contrast);
    }
}

static bool is_worth_judging(const struct section *section, const struct contrast *contrast)
{
    return contrast->pairing.count && json_object_get(section->free_axes, contrast->key) &&
           key_is_worth_judging(contrast->key);
}

void section_make(struct section *section, const struct campaign *campaign, const char *measure)
{
    *section = (struct section){.measure = measure,
                                .cells = allocate(campaign->cell_count, sizeof *section->cells)};
    section->count = campaign_select(campaign, measure, section->cells);
    section->any_drops = results_drop_on_purpose(section->cells, section->count);
    find_axes(section);
    pair_along_axes(section);
    section->averages = averages_find(section->cells, section->count);
    for (size_t i = 0; i < section->contrast_count; i++) {
        struct contrast *contrast = &section->contrasts[i];
        if (is_worth_judging(section, contrast)) /* each finding says why it has no verdict */
            (void)comparison_make(&contrast->comparison, &contrast->pairing, NULL,
                                  DEFAULT_THRESHOLD);
    }
}

void section_free(struct section *section)
{
    for (size_t i = 0; i < section->contrast_count; i++) {
        comparison_free(&section->contrasts[i].comparison);
        pairing_free(&section->contrasts[i].pairing);
    }
    for (size_t i = 0; i < section->count; i++)
        json_decref(section->cells[i].params);
    averages_free(&section->averages);
    free(section->contrasts);
    free(section->cells);
    json_decref(section->fixed);
    json_decref(section->axes);
    json_decref(section->free_axes);
}
