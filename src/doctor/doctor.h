/* Examines the machines of a lab, and tries the lab itself. */
#pragma once

#include "findings.h"
#include "model/cell.h"

/* Returns the findings for the cell's lab. `arguments` are the user's, for fixes that repeat them.
 * Without root it leaves out the trial of a lab that needs root. Unless `runs` is NULL, a lab with
 * cables gets an acceptance run, whose evidence is added there. */
json_t *doctor_examine(const struct cell *cell, const char *arguments, json_t *runs);
