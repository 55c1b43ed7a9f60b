/* Turns a record's line into jansson values. Parsing is most of what show and compare do, and yajl
 * halves it: its lexer is faster than jansson's, and it can check a member without building it. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

/* Members named `unwanted`, if that is not NULL, are left out. `*unfinished` tells whether it
 * failed only because the text stops too soon. */
json_t *parse_json(const char *text, size_t length, const char *unwanted, bool *unfinished);
