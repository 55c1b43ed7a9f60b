/* Small helpers for JSON and text, for the code that reads results. */
#pragma once

#include <stdio.h>
#include <string.h>

#include "common/json.h"

/* The string member `key`, or "" if there is none. */
static inline const char *member_text(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

static inline bool member_is(const json_t *object, const char *key, const char *text)
{
    return strcmp(member_text(object, key), text) == 0;
}

/* The member `key`, which `make` (json_object or json_array) first creates if it is absent. */
static inline json_t *member_ensure(json_t *object, const char *key, json_t *(*make)(void))
{
    json_t *member = json_object_get(object, key);
    if (!member) {
        member = make();
        json_object_set_new_nocheck(object, key, member);
    }
    return member;
}

/* The value at a path such as "latency_ns.p99", or NULL. */
static inline json_t *member_at(const json_t *object, const char *path)
{
    for (const char *dot; (dot = strchr(path, '.')); path = dot + 1)
        object = json_object_getn(object, path, (size_t)(dot - path));
    return json_object_get(object, path);
}

/* Copies each value under `value` that is not itself an object into `flat`, as "PATH.KEY". */
void flatten(json_t *flat, const char *path, json_t *value);
/* A value as a user would type it: "" for null, no quotes, spaces in a list. The caller frees it.
 */
char *plain_text(const json_t *value);
/* On one line, without a newline. The caller frees it. */
char *compact_json(const json_t *value);
/* Writes and releases the `index`th element of an array, on a line of its own. */
void write_element(json_t *element, size_t index, FILE *out);

/* Adds `separator` unless `*text` is NULL, then `more`. */
void text_append(char **text, const char *separator, const char *more);
/* "PATH.KEY", or "KEY" under the path "". The caller frees it. */
char *join_path(const char *path, const char *key);
/* The names of the members, between commas. The caller frees it. */
char *list_members(json_t *object);
