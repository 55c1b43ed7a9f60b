#include "baseline.h"

#include "common/memory.h"
#include "folder.h"
#include "members.h"

#define LINK_MEMBER "link" /* added to each ok record, as [group, baseline, cache] */
enum { LINK_GROUP, LINK_BASELINE, LINK_CACHE };

/* The number of `name` among those seen so far, from 0; a new one gets `next`. */
static size_t number_of(json_t *seen, const char *name, size_t next)
{
    if (!json_object_get(seen, name))
        json_object_set_new_nocheck(seen, name, json_integer((json_int_t)next));
    return (size_t)json_get_count(seen, name);
}

/* `groups` numbers the groups, and `measured` has the baselines' records by cell and group. */
static void link_record(const struct result *cell, json_t *record, json_t *groups, json_t *measured)
{
    const char *text = member_text(record, "group");
    AUTO_FREE char *name = format_text("%u/%s", record_repeat(record), text);
    size_t group = *text ? number_of(groups, name, json_object_size(groups) + 1) : 0;
    AUTO_FREE char *slot = format_text("%zu/%zu", cell->baseline->arrival, group);
    json_t *own = json_object_get(record, "baseline"), *baseline = NULL;
    if (group && result_is_baseline(cell))
        json_object_set(measured, slot, record);
    else if (member_is(own, "status", "ok") && record_cell(own) == cell->baseline->index)
        baseline = own;
    else
        baseline = json_object_get(measured, slot);
    json_object_set_new(record, LINK_MEMBER, json_pack("[IO?{}]", (json_int_t)group, baseline));
}

void baselines_link(struct result *cells, size_t count)
{
    json_auto_t *firsts = json_object(), *groups = json_object(), *measured = json_object();
    size_t compared_count = 0;
    for (size_t i = 0; i < count; i++) {
        struct result *cell = &cells[i];
        AUTO_FREE char *kind =
            format_text("%zu/%s/%s/%s", cell->plan, member_text(cell->params, "measure"),
                        member_text(cell->params, "clock"), member_text(cell->params, "lab"));
        bool can_have_one = json_array_size(cell->ok) || json_object_get(firsts, kind);
        cell->baseline = can_have_one ? &cells[number_of(firsts, kind, i)] : cell;
        compared_count += !result_is_baseline(cell) && json_array_size(cell->ok);
        for (size_t j = 0; j < json_array_size(cell->ok); j++)
            link_record(cell, json_array_get(cell->ok, j), groups, measured);
    }
    for (size_t i = 0; i < count; i++)
        cells[i].compared_count = compared_count;
}

static json_t *link_of(const json_t *record, size_t part)
{
    return json_array_get(json_object_get(record, LINK_MEMBER), part);
}

const json_t *record_baseline(const json_t *record)
{
    const json_t *baseline = link_of(record, LINK_BASELINE);
    return json_is_object(baseline) ? baseline : NULL;
}

uint64_t record_group(const json_t *record)
{
    return (uint64_t)json_integer_value(link_of(record, LINK_GROUP));
}

json_t *record_cache(const json_t *record)
{
    return link_of(record, LINK_CACHE);
}
