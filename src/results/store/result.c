#include "result.h"

#include "common/memory.h"
#include "members.h"

/* Loading makes neighbors share their equal values, so most of them need no look-up. */
static void add_values(json_t *keys, json_t *params, json_t *previous)
{
    const char *key;
    json_t *value, *values;
    void *above = json_object_iter(previous);
    bool same_keys = json_object_size(params) == json_object_size(previous);
    json_object_foreach(params, key, value) {
        same_keys = same_keys && strcmp(key, json_object_iter_key(above)) == 0;
        if (!same_keys || value != json_object_iter_value(above)) {
            values = member_ensure(keys, key, json_object);
            if (previous && !json_object_size(values))
                member_ensure(values, "", json_true);
            member_ensure(values, json_string_value(value), json_true);
        }
        above = json_object_iter_next(previous, above);
    }
    if (same_keys)
        return;
    json_object_foreach(keys, key, values)
        if (!json_object_get(params, key))
            member_ensure(values, "", json_true);
}

json_t *results_kernel_versions(const struct result *cells, size_t count)
{
    json_t *versions = json_object();
    for (const struct result *cell = cells; cell < cells + count; cell++) {
        const char *kernel = member_text(cell->params, "kernel");
        const char *release = member_text(result_machine(cell, "dut"), "kernel");
        json_auto_t *version = json_stringn(release, strspn(release, "0123456789."));
        const json_t *known = json_object_get(versions, kernel);
        if (*kernel && json_string_length(version) && !json_equal(known, version))
            json_object_set(versions, kernel, known ? json_null() : version);
    }
    return versions;
}

json_t *results_values(const struct result *cells, size_t count)
{
    json_t *keys = json_object();
    for (size_t i = 0; i < count; i++)
        add_values(keys, cells[i].params, i ? cells[i - 1].params : NULL);
    json_auto_t *versions = results_kernel_versions(cells, count);
    json_object_update_existing(json_object_get(keys, "kernel"), versions);
    return keys;
}

/* As in rules={0,0}, which compares a router with its like. */
static bool is_listed_twice(const struct result *cell, const char *key)
{
    const json_t *values = json_object_get(cell->grid, key);
    return json_array_size(values) > 1 &&
           json_equal(json_array_get(values, 0), json_array_get(values, 1));
}

json_t *results_axes(const struct result *cells, size_t count)
{
    json_auto_t *keys = results_values(cells, count);
    json_t *axes = json_object(), *values;
    const char *key;
    json_object_foreach(keys, key, values)
        if (json_object_size(values) > 1 || (count > 1 && is_listed_twice(cells, key)))
            json_object_set(axes, key, values);
    json_object_del(axes, "time_limit"); /* it changes no result, and older records lack it */
    return axes;
}

const char *result_key(const struct result *cell, const char *key)
{
    return member_text(json_object_get(json_array_get(cell->records, 0), "params"), key);
}

bool result_implies(const struct result *cell, const char *key)
{
    return cell->named_by_grid && !json_object_get(cell->grid, key);
}

void axes_drop_implied(json_t *axes, const struct result *cells, size_t count)
{
    const char *key;
    json_t *unused;
    void *next;
    json_object_foreach_safe(axes, next, key, unused)
    {
        size_t implied = 0;
        while (implied < count && result_implies(&cells[implied], key))
            implied++;
        if (implied == count)
            json_object_del(axes, key);
    }
}

void axes_prefer_labels(json_t *axes, size_t count)
{
    json_auto_t *labels = json_incref(json_object_get(axes, "label"));
    if (!labels || json_object_size(labels) != count || json_object_get(labels, ""))
        return;
    json_object_clear(axes);
    json_object_set(axes, "label", labels);
}

const char *result_status(const struct result *cell)
{
    static const char *const statuses[] = {"ok", "failed", "invalid"};
    for (size_t i = 0; i < COUNT_OF(statuses); i++)
        for (size_t j = 0; j < json_array_size(cell->records); j++)
            if (member_is(json_array_get(cell->records, j), "status", statuses[i]))
                return statuses[i];
    return "skipped";
}

const char *result_last_text(const struct result *cell, const char *status, const char *member)
{
    for (size_t i = json_array_size(cell->records); i-- > 0;) {
        const json_t *record = json_array_get(cell->records, i);
        if (member_is(record, "status", status) && *member_text(record, member))
            return member_text(record, member);
    }
    return NULL;
}

static json_t *last_member(const struct result *cell, const char *member)
{
    const json_t *records = json_array_size(cell->ok) ? cell->ok : cell->records;
    return json_object_get(json_array_get(records, json_array_size(records) - 1), member);
}

json_t *result_machine(const struct result *cell, const char *member)
{
    json_t *machine = last_member(cell, member);
    return json_is_object(machine) ? machine : NULL;
}

json_t *result_input_notes(const struct result *cell)
{
    json_t *notes = last_member(cell, "input_notes");
    return json_is_array(notes) ? notes : NULL;
}

void count_input_notes(json_t *notes, const struct result *cells, size_t count)
{
    size_t i;
    json_t *note;
    for (const struct result *cell = cells; cell < cells + count; cell++)
        json_array_foreach(result_input_notes(cell), i, note)
            if (json_is_string(note))
                json_add_count(notes, json_string_value(note), 1);
}

bool result_is_emulated(const struct result *cell)
{
    for (size_t i = 0; i < json_array_size(cell->ok); i++)
        if (json_is_true(member_at(json_array_get(cell->ok, i), "dut.emulated")))
            return true;
    return false;
}

bool result_used_null_port(const struct result *cell)
{
    return json_array_size(cell->ok) && member_is(cell->params, "lab", "null");
}

bool result_mixes_kernels(const struct result *cell)
{
    const char *last = member_text(result_machine(cell, "dut"), "kernel");
    for (size_t i = 0; i < json_array_size(cell->ok); i++)
        if (!member_is(json_object_get(json_array_get(cell->ok, i), "dut"), "kernel", last))
            return true;
    return false;
}
