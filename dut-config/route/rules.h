/* Adds FIB rules that every lookup must pass, and removes them. */
#pragma once

#include "common/serve.h"

json_t *op_rules(const struct message *request);
/* Undoes the journal's entries of the kind "rules". */
bool rules_remove(const json_t *state);
