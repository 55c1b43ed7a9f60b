/* Turns a record's line into jansson values, but for its long lists. They are most of a record,
 * and building them would be most of what show and compare do. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

/* `known` is NULL, or an object that is kept from line to line. Then "slices", and "trials" and
 * "timeline" in "metrics", become strings that hold their JSON, and records share the members that
 * recur. `text` must be followed by a NUL. `*unfinished` tells whether it failed only because the
 * text stops too soon. */
json_t *parse_record(const char *text, size_t length, json_t *known, bool *unfinished);

bool is_deferred_list(const char *name);
/* A new reference to the deferred list `name` of a record's metrics, or NULL if there is none. */
json_t *parse_deferred(const json_t *metrics, const char *name);
/* The numbers of the list `name` in the deferred "slices" of `owner`, with NAN for anything else.
 * The caller frees them. */
double *parse_slices(const json_t *owner, const char *name, size_t *count);
