#include "pairing.h"

#include <stdlib.h>

#include "common/memory.h"
#include "metric.h"
#include "results/store/members.h"

/* The cell's values for a set of keys, as one string. */
static char *signature(const struct result *cell, json_t *keys)
{
    json_auto_t *values = json_array();
    const char *key;
    json_t *unused;
    json_object_foreach(keys, key, unused)
        json_array_append_new(values, json_string_nocheck(member_text(cell->params, key)));
    return compact_json(values);
}

/* An object from each signature to the places of the cells that have it. */
static json_t *group_cells(const struct campaign *campaign, json_t *keys)
{
    json_t *groups = json_object();
    for (size_t i = 0; i < campaign->cell_count; i++) {
        AUTO_FREE char *name = signature(&campaign->cells[i], keys);
        json_array_append_new(member_ensure(groups, name, json_array), json_integer((json_int_t)i));
    }
    return groups;
}

static const struct result *cell_at(const struct campaign *campaign, const json_t *group, size_t i)
{
    return &campaign->cells[json_integer_value(json_array_get(group, i))];
}

static void add_pair(struct pairing *pairing, const struct result *before,
                     const struct result *after)
{
    if (pairing->count == pairing->capacity) {
        pairing->capacity = 2 * pairing->capacity + 16;
        pairing->pairs = reallocate(pairing->pairs, pairing->capacity, sizeof *pairing->pairs);
    }
    pairing->pairs[pairing->count++] = (struct pair){before, after};
}

static void leave_unpaired(struct pairing *pairing, const char *side,
                           const struct campaign *campaign, const json_t *group)
{
    for (size_t i = 0; i < json_array_size(group); i++)
        json_array_append(json_object_get(pairing->unpaired, side),
                          cell_at(campaign, group, i)->params);
}

static int in_candidate_order(const void *left, const void *right)
{
    const struct pair *a = left, *b = right;
    if (a->after != b->after)
        return a->after < b->after ? -1 : 1;
    return a->before < b->before ? -1 : 1;
}

static void start_pairing(struct pairing *pairing)
{
    *pairing = (struct pairing){.keys = json_object(),
                                .unpaired = json_pack("{s[] s[]}", "baseline", "candidate")};
}

static bool finish_pairing(struct pairing *pairing)
{
    if (pairing->count) {
        qsort(pairing->pairs, pairing->count, sizeof *pairing->pairs, in_candidate_order);
        return true;
    }
    AUTO_FREE char *keys = list_members(pairing->keys);
    return fail("no two cells agree in %s, so there is nothing to compare", keys);
}

/* `values` is NULL for a key that a campaign lacks. */
static bool overlap(json_t *values, const json_t *others)
{
    const char *value;
    json_t *unused;
    json_object_foreach(values, value, unused)
        if (others ? json_object_get(others, value) != NULL : !*value)
            return true;
    return false;
}

/* An axis of one side counts if the other has it too, or stands at one of its values. */
static void add_shared_axes(json_t *shared, json_t *keys, const json_t *other_keys)
{
    const char *key;
    json_t *values;
    json_object_foreach(keys, key, values) {
        const json_t *others = json_object_get(other_keys, key);
        if (json_object_size(values) > 1 &&
            (json_object_size(others) > 1 || overlap(values, others)))
            json_object_set(shared, key, json_true());
    }
}

/* Cells that no shared key tells apart, as in rules={0,1,0}, pair in order; the last cell of the
 * shorter side serves for the rest of the longer. */
static void pair_groups(struct pairing *pairing, const struct campaign *before, const json_t *left,
                        const struct campaign *after, const json_t *right)
{
    size_t lefts = json_array_size(left), rights = json_array_size(right);
    for (size_t i = 0; i < lefts || i < rights; i++)
        add_pair(pairing, cell_at(before, left, i < lefts ? i : lefts - 1),
                 cell_at(after, right, i < rights ? i : rights - 1));
}

bool pair_campaigns(struct pairing *pairing, const struct campaign *before,
                    const struct campaign *after)
{
    start_pairing(pairing);
    json_auto_t *before_keys = results_values(before->cells, before->cell_count);
    json_auto_t *after_keys = results_values(after->cells, after->cell_count);
    add_shared_axes(pairing->keys, before_keys, after_keys);
    add_shared_axes(pairing->keys, after_keys, before_keys);
    json_auto_t *lefts = group_cells(before, pairing->keys);
    json_auto_t *rights = group_cells(after, pairing->keys);
    const char *name;
    json_t *group;
    json_object_foreach(lefts, name, group) {
        if (json_object_get(rights, name))
            pair_groups(pairing, before, group, after, json_object_get(rights, name));
        else
            leave_unpaired(pairing, "baseline", before, group);
    }
    json_object_foreach(rights, name, group)
        if (!json_object_get(lefts, name))
            leave_unpaired(pairing, "candidate", after, group);
    return finish_pairing(pairing);
}

/* Whether the value of `key` determines that of `other`, as a table determines its family. */
static bool determines(const struct campaign *campaign, const char *key, const char *other)
{
    json_auto_t *seen = json_object();
    for (size_t i = 0; i < campaign->cell_count; i++) {
        const json_t *params = campaign->cells[i].params;
        const char *value = member_text(params, key), *follower = member_text(params, other);
        if (!json_object_get(seen, value))
            json_object_set_new(seen, value, json_string(follower));
        else if (!member_is(seen, value, follower))
            return false;
    }
    return true;
}

static bool fail_not_an_axis(json_t *axes, const char *key)
{
    AUTO_FREE char *list = list_members(axes);
    return fail("--by %s: that key does not vary in this campaign; %s%s", key,
                *list ? "these do: " : "none does", list);
}

/* Kernels may have been put in another order since. */
static const struct result *first_planned(const struct campaign *campaign)
{
    const struct result *first = campaign->cells;
    for (size_t i = 1; i < campaign->cell_count; i++)
        if (campaign->cells[i].plan == first->plan && campaign->cells[i].index < first->index)
            first = &campaign->cells[i];
    return first;
}

static void pair_within(struct pairing *pairing, const struct campaign *campaign,
                        const json_t *group, const char *key, const char *first_value)
{
    const struct result *baseline = NULL;
    size_t count = json_array_size(group);
    for (size_t i = 0; i < count && !baseline; i++)
        if (member_is(cell_at(campaign, group, i)->params, key, first_value))
            baseline = cell_at(campaign, group, i);
    if (!baseline || count == 1) {
        leave_unpaired(pairing, baseline ? "baseline" : "candidate", campaign, group);
        return;
    }
    for (size_t i = 0; i < count; i++)
        if (cell_at(campaign, group, i) != baseline)
            add_pair(pairing, baseline, cell_at(campaign, group, i));
}

bool pair_along(struct pairing *pairing, const struct campaign *campaign, const char *key)
{
    start_pairing(pairing);
    json_auto_t *axes = results_axes(campaign->cells, campaign->cell_count);
    if (!json_object_get(axes, key))
        return fail_not_an_axis(axes, key);
    const char *name;
    json_t *member;
    json_object_foreach(axes, name, member)
        if (!determines(campaign, key, name))
            json_object_set(pairing->keys, name, json_true());
    json_auto_t *groups = group_cells(campaign, pairing->keys);
    const char *first_value = member_text(first_planned(campaign)->params, key);
    json_object_foreach(groups, name, member)
        pair_within(pairing, campaign, member, key, first_value);
    return finish_pairing(pairing);
}

static bool load_decides(const struct result *cell)
{
    const struct metric *headline = result_headline(cell);
    return headline && headline->unit == UNIT_PPS && !result_view(cell)->finds_limit &&
           strcmp(result_key(cell, "rate"), result_key(cell->baseline, "rate")) != 0;
}

static int in_baseline_order(const void *left, const void *right)
{
    const struct pair *a = left, *b = right;
    if (a->before != b->before)
        return a->before < b->before ? -1 : 1;
    return in_candidate_order(left, right);
}

bool pair_with_baselines(struct pairing *pairing, const struct result *cells, size_t count)
{
    start_pairing(pairing);
    for (const struct result *cell = cells; cell < cells + count; cell++)
        if (json_array_size(cell->ok) && !result_is_baseline(cell) && !load_decides(cell))
            add_pair(pairing, cell->baseline, cell);
    if (!pairing->count)
        return fail("no cell has a baseline");
    qsort(pairing->pairs, pairing->count, sizeof *pairing->pairs, in_baseline_order);
    return true;
}

void pairing_free(struct pairing *pairing)
{
    free(pairing->pairs);
    json_decref(pairing->keys);
    json_decref(pairing->unpaired);
}
