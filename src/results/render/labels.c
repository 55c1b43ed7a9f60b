#include "labels.h"

#include <stdlib.h>

#include "common/memory.h"
#include "results/store/members.h"

/* Fractions, prefixes and boot arguments have slashes too. */
static const char *without_folder(const char *value)
{
    const char *name = basename(value);
    bool is_path = !strpbrk(value, " =:") && name[strspn(name, "0123456789.")];
    return is_path ? name : value;
}

/* "6.1 (debian:bookworm)" */
static json_t *with_version(const char *text, const char *version)
{
    const char *minor = strchr(version, '.'), *patch = minor ? strchr(minor + 1, '.') : NULL;
    return json_sprintf("%.*s (%s)", (int)(patch ? (size_t)(patch - version) : strlen(version)),
                        version, text);
}

static void abbreviate(json_t *values)
{
    json_auto_t *names = json_object();
    const char *value;
    json_t *unused;
    json_object_foreach(values, value, unused)
        member_ensure(names, without_folder(value), json_true);
    bool distinct = json_object_size(names) == json_object_size(values);
    json_t *version;
    json_object_foreach(values, value, version) {
        const char *text = value_text(distinct ? without_folder(value) : value);
        json_object_set_new(values, value,
                            json_is_string(version) ? with_version(text, json_string_value(version))
                                                    : json_string(text));
    }
}

void axes_abbreviate(json_t *axes)
{
    const char *key;
    json_t *values;
    json_object_foreach(axes, key, values)
        abbreviate(values);
}

static const char *last_part(const char *key)
{
    return strncmp(key, "sysctl.", strlen("sysctl.")) == 0 ? strrchr(key, '.') + 1 : key;
}

const char *axis_title(json_t *axes, const char *key)
{
    const char *other;
    json_t *unused;
    json_object_foreach(axes, other, unused)
        if (strcmp(other, key) != 0 && strcmp(last_part(other), last_part(key)) == 0)
            return key;
    return last_part(key);
}

const char *axis_text(const json_t *axes, const char *key, const struct result *cell)
{
    return member_text(json_object_get(axes, key), member_text(cell->params, key));
}

void add_axis_column(struct grid *grid, json_t *axes, const char *key, const struct result *cells)
{
    size_t column = grid_add_column(grid, axis_title(axes, key), ALIGN_LEFT);
    for (size_t row = 0; row < grid->row_count; row++)
        grid_set(grid, row, column, axis_text(axes, key, &cells[row]));
}

static char *list_values(json_t *axes, const struct result *cell, bool with_implied)
{
    char *label = NULL;
    const char *key;
    json_t *unused;
    json_object_foreach(axes, key, unused) {
        if (!with_implied && result_implies(cell, key))
            continue;
        text_append(&label, " ", key);
        text_append(&label, "=", axis_text(axes, key, cell));
    }
    return label;
}

char *result_label(json_t *axes, const struct result *cell)
{
    return list_values(axes, cell, false) ?: list_values(axes, cell, true) ?: strdup("");
}
