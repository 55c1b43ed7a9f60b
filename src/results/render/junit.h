/* Verdicts as JUnit XML, which CI systems show as tests. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

enum junit_outcome { JUNIT_PASSED, JUNIT_FAILURE, JUNIT_ERROR, JUNIT_SKIPPED, JUNIT_OUTCOMES };

/* `cases` starts as an empty array. A case keeps its group and name from run to run. */
void junit_add(json_t *cases, const char *group, const char *name, enum junit_outcome outcome,
               const char *message);
/* It replaces no file but an empty one or XML. */
bool junit_write(const json_t *cases, const char *suite, const char *path);
