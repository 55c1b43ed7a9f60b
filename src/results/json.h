/* Small additions to jansson for the code that reads results. */
#pragma once

#include <jansson.h>
#include <stdbool.h>
#include <string.h>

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
