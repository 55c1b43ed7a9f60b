/* The kernel tables that a flood can fill. */
#pragma once

#include "common/json.h"

/* Adds "conntrack.NAME" for entries, limit, drop and early_drop, if conntrack is loaded, and
 * "neighbor.NAME" for entries, limit, res_failed and table_fulls. Any thread may call it. */
void tables_read(json_t *counters, int family);

/* Adds "neighbor.unresolved": this namespace's INCOMPLETE and FAILED entries. */
void tables_count_unresolved(json_t *counters, int family);
