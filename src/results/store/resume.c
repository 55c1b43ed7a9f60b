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

static bool same_plan_and_inputs(const json_t *stored, const json_t *wanted, json_t *stored_inputs,
                                 json_t *wanted_inputs)
{
    if (!same_plan(json_object_get(stored, "plan"), json_object_get(wanted, "plan")))
        return false;
    const char *path = first_difference(stored_inputs, wanted_inputs);
    return !path || fail("the input file %s is not the one that it was measured with", path);
}

bool same_campaign(const json_t *stored, const json_t *wanted)
{
    return same_plan_and_inputs(stored, wanted, json_object_get(stored, "inputs"),
                                json_object_get(wanted, "inputs"));
}

static json_t *inputs_but_lab_files(const json_t *header)
{
    json_t *inputs = json_copy(json_object_get(header, "inputs")), *grid, *lab;
    size_t i, j;
    json_array_foreach(member_at(header, "plan.grids"), i, grid)
        json_array_foreach(json_object_get(grid, "lab"), j, lab)
            json_object_del(inputs, json_string_value(lab));
    return inputs;
}

bool same_experiment(const json_t *first, const json_t *second)
{
    json_auto_t *first_inputs = inputs_but_lab_files(first),
                *second_inputs = inputs_but_lab_files(second);
    return same_plan_and_inputs(first, second, first_inputs, second_inputs);
}
