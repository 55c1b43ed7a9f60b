#include "resume.h"

#include "common/memory.h"
#include "members.h"

/* The first member that the objects don't have in common, or NULL. */
static const char *first_difference(json_t *left, json_t *right)
{
    const char *key;
    json_t *value;
    json_object_foreach(left, key, value)
        if (!json_equal(value, json_object_get(right, key)))
            return key;
    json_object_foreach(right, key, value)
        if (!json_object_get(left, key))
            return key;
    return NULL;
}

static char *describe(const json_t *values)
{
    if (json_array_size(values) == 1)
        values = json_array_get(values, 0);
    return values ? compact_json(values) : format_text("unset");
}

static bool same_members(json_t *stored, json_t *wanted)
{
    const char *key = first_difference(stored, wanted);
    if (!key)
        return true;
    AUTO_FREE char *before = describe(json_object_get(stored, key));
    AUTO_FREE char *now = describe(json_object_get(wanted, key));
    return fail("its plan differs: %s was %s and is now %s", key, before, now);
}

static bool same_plan(json_t *stored, json_t *wanted)
{
    const json_t *before = json_object_get(stored, "grids");
    const json_t *now = json_object_get(wanted, "grids");
    if (json_array_size(before) != json_array_size(now))
        return fail("its plan differs: it had %zu tables of keys and now has %zu",
                    json_array_size(before), json_array_size(now));
    for (size_t i = 0; i < json_array_size(before); i++)
        if (!same_members(json_array_get(before, i), json_array_get(now, i)))
            return false;
    return same_members(stored, wanted);
}

bool same_campaign(const json_t *stored, const json_t *wanted)
{
    if (!same_plan(json_object_get(stored, "plan"), json_object_get(wanted, "plan")))
        return false;
    const char *path =
        first_difference(json_object_get(stored, "inputs"), json_object_get(wanted, "inputs"));
    return !path || fail("the input file %s is not the one that it was measured with", path);
}
