#include "members.h"

#include <stdlib.h>

#include "common/memory.h"

void flatten(json_t *flat, const char *path, json_t *value)
{
    if (!json_is_object(value)) {
        json_object_set_nocheck(flat, path, value);
        return;
    }
    const char *key;
    json_t *member;
    json_object_foreach(value, key, member) {
        AUTO_FREE char *longer = join_path(path, key);
        flatten(flat, longer, member);
    }
}

char *join_path(const char *path, const char *key)
{
    char *joined = allocate(strlen(path) + strlen(key) + 2, 1);
    stpcpy(*path ? stpcpy(stpcpy(joined, path), ".") : joined, key);
    return joined;
}

static char *scalar_text(const json_t *value)
{
    if (!value || json_is_null(value) || json_is_string(value))
        return format_text("%s", json_string_value(value) ?: "");
    return compact_json(value);
}

char *plain_text(const json_t *value)
{
    char *text = NULL;
    for (size_t i = 0; i < json_array_size(value); i++) {
        AUTO_FREE char *element = scalar_text(json_array_get(value, i));
        text_append(&text, " ", element);
    }
    return text ?: scalar_text(json_is_array(value) ? NULL : value);
}

char *compact_json(const json_t *value)
{
    return json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
}

void write_element(json_t *element, size_t index, FILE *out)
{
    AUTO_FREE char *text = compact_json(element);
    fprintf(out, "%s\n%s", index ? "," : "", text);
    json_decref(element);
}

void text_append(char **text, const char *separator, const char *more)
{
    char *longer = *text ? format_text("%s%s%s", *text, separator, more) : strdup(more);
    free(*text);
    *text = longer;
}

char *list_members(json_t *object)
{
    char *list = NULL;
    const char *key;
    json_t *unused;
    json_object_foreach(object, key, unused)
        text_append(&list, ", ", key);
    return list ? list : strdup("");
}
