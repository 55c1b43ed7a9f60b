/* Adds FIB rules that every lookup must pass, and removes them. */
#pragma once

#include "common/serve.h"

json_t *op_rules(const struct message *request);
/* Removes those that were added, for a namespace that will stay. */
bool rules_remove(void);
