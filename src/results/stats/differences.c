#include "differences.h"

#include "common/memory.h"
#include "results/store/members.h"

/* These differ between any two runs, and change no result. */
static bool is_incidental(const char *key)
{
    const char *unit = strrchr(key, '_');
    return strcmp(key, "repeats") == 0 || strcmp(key, "precision") == 0 ||
           strcmp(key, "time_limit") == 0 || (unit && strcmp(unit, "_seconds") == 0);
}

static void count_difference(json_t *found, const char *path, json_t *before, json_t *after)
{
    AUTO_FREE char *left = plain_text(before), *right = plain_text(after);
    if (strcmp(left, right) == 0)
        return;
    AUTO_FREE char *name =
        format_text("%zu/%s%s/%zu/%s", strlen(path), path, left, strlen(left), right);
    if (!json_object_get(found, name))
        json_object_set_new(found, name,
                            json_pack("{ss ss ss si}", "name", path, "baseline", left, "candidate",
                                      right, "pairs", 0));
    json_t *pairs = json_object_get(json_object_get(found, name), "pairs");
    json_integer_set(pairs, json_integer_value(pairs) + 1);
}

static void descend(json_t *found, const char *path, const char *key, json_t *before,
                    json_t *after);

/* Such as the tester's ports. That one side has more of them follows from its keys. */
static void compare_lists_of_objects(json_t *found, const char *path, json_t *before, json_t *after)
{
    for (size_t i = 0; i < json_array_size(before) && i < json_array_size(after); i++) {
        AUTO_FREE char *number = format_text("%zu", i + 1);
        descend(found, path, number, json_array_get(before, i), json_array_get(after, i));
    }
}

static void compare_values(json_t *found, const char *path, json_t *before, json_t *after)
{
    if (json_is_object(json_array_get(before, 0)) && json_is_object(json_array_get(after, 0))) {
        compare_lists_of_objects(found, path, before, after);
        return;
    }
    if (!json_is_object(before) && !json_is_object(after)) {
        count_difference(found, path, before, after);
        return;
    }
    const char *key;
    json_t *value;
    json_object_foreach(before, key, value)
        descend(found, path, key, value, json_object_get(after, key));
    json_object_foreach(after, key, value)
        if (!json_object_get(before, key))
            descend(found, path, key, NULL, value);
}

static void descend(json_t *found, const char *path, const char *key, json_t *before, json_t *after)
{
    if (is_incidental(key) || json_equal(before, after))
        return;
    AUTO_FREE char *longer = join_path(path, key);
    compare_values(found, longer, before, after);
}

json_t *pairing_differences(const struct pairing *pairing)
{
    static const char *const machines[] = {"dut", "tester"};
    json_auto_t *found = json_object();
    for (const struct pair *pair = pairing->pairs; pair < pairing->pairs + pairing->count; pair++) {
        compare_values(found, "", pair->before->params, pair->after->params);
        for (size_t i = 0; i < COUNT_OF(machines); i++) {
            json_t *before = result_machine(pair->before, machines[i]);
            json_t *after = result_machine(pair->after, machines[i]);
            if (before && after)
                compare_values(found, machines[i], before, after);
        }
    }
    json_t *list = json_array(), *difference;
    const char *name;
    json_object_foreach(found, name, difference)
        json_array_append(list, difference);
    return list;
}
