/* What the three programs add to jansson. */
#pragma once

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

/* json_unpack(), leaving a failure message. */
bool unpack(const json_t *value, const char *format, ...);

/* A number, or null where it is NaN or infinite: what was not measured. */
json_t *json_measured(double value);
/* The same, rounded to a whole number. */
json_t *json_rounded(double value);
/* A string from text that may not be UTF-8, such as a path or a program's message. */
json_t *json_text(const char *text);

/* 0 where the member is absent. */
static inline int64_t json_get_count(const json_t *object, const char *name)
{
    return json_integer_value(json_object_get(object, name));
}

/* NaN where the member is not a number. */
double json_get_number(const json_t *object, const char *name);

/* Adds to an integer member, which need not exist yet. */
void json_add_count(json_t *object, const char *name, int64_t count);
