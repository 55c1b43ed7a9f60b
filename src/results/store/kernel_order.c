#include "kernel_order.h"

#include <stdlib.h>

#include "common/memory.h"
#include "members.h"

/* An object from the other keys' values to the places of the cells that have them. */
static json_t *group_cells(const struct result *cells, size_t count)
{
    json_t *groups = json_object();
    for (size_t i = 0; i < count; i++) {
        json_auto_t *others = json_copy(cells[i].params);
        json_object_set_new(others, "kernel", json_integer((json_int_t)cells[i].plan));
        AUTO_FREE char *name = json_dumps(others, JSON_COMPACT | JSON_SORT_KEYS);
        json_array_append_new(member_ensure(groups, name, json_array), json_integer((json_int_t)i));
    }
    return groups;
}

struct member {
    size_t place;
    const char *version; /* NULL if it is not known */
};

static int oldest_first(const void *left, const void *right)
{
    const struct member *a = left, *b = right;
    int order =
        a->version && b->version ? strverscmp(a->version, b->version) : !a->version - !b->version;
    return order ?: (a->place > b->place) - (a->place < b->place);
}

/* Fills in `moves`, each cell's new place. */
static void order_group(const struct result *cells, const json_t *group, const json_t *versions,
                        size_t *moves)
{
    size_t count = json_array_size(group);
    AUTO_FREE struct member *members = allocate(count, sizeof *members);
    for (size_t i = 0; i < count; i++) {
        size_t place = (size_t)json_integer_value(json_array_get(group, i));
        const char *kernel = member_text(cells[place].params, "kernel");
        members[i] = (struct member){place, json_string_value(json_object_get(versions, kernel))};
    }
    qsort(members, count, sizeof *members, oldest_first);
    for (size_t i = 0; i < count; i++)
        moves[members[i].place] = (size_t)json_integer_value(json_array_get(group, i));
}

void cells_order_kernels(struct result *cells, size_t count)
{
    json_auto_t *versions = results_kernel_versions(cells, count);
    if (json_object_size(versions) < 2)
        return;
    json_auto_t *groups = group_cells(cells, count);
    AUTO_FREE size_t *moves = allocate(count, sizeof *moves);
    const char *name;
    json_t *group;
    json_object_foreach(groups, name, group)
        order_group(cells, group, versions, moves);
    AUTO_FREE struct result *ordered = allocate(count, sizeof *ordered);
    for (size_t i = 0; i < count; i++) {
        ordered[moves[i]] = cells[i];
        ordered[moves[i]].baseline = &cells[moves[cells[i].baseline - cells]];
    }
    memcpy(cells, ordered, count * sizeof *cells);
}
