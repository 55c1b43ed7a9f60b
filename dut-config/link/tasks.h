/* Finds processes and kernel threads by name. */
#pragma once

#include "common/json.h"

/* The ids of those whose name matches a shell pattern, as an object's keys. */
json_t *tasks_named(const char *pattern);
