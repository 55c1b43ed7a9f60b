/* Turns a record's line into jansson values. Parsing is most of what show and compare do, and yajl
 * halves it: its lexer is faster than jansson's, and it can check a member without building it. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

/* The lists "trials" and "timeline" in "metrics" are most of a record, and seldom wanted. With
 * `defer_lists`, they stay text until parse_deferred() is asked for one. `*unfinished` tells
 * whether it failed only because the text stops too soon. */
json_t *parse_record(const char *text, size_t length, bool defer_lists, bool *unfinished);

bool is_deferred_list(const char *name);
/* A new reference to the deferred list `name` of a record's metrics, or NULL if there is none. */
json_t *parse_deferred(const json_t *metrics, const char *name);
