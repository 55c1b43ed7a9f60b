/* Finds processes and kernel threads by name or group, and reads their run time. */
#pragma once

#include <sys/types.h>

#include "common/json.h"

/* The ids of those whose name matches a shell pattern, as an object's keys. */
json_t *tasks_named(const char *pattern);

/* The ids of all threads in a process group, as a list. */
json_t *tasks_of_group(pid_t group);

/* Adds up a list's run times. Returns whether any of the threads exists; an id of 0 is none. */
bool tasks_run_time(const json_t *threads, int64_t *run_ns);
