/* The kernel tables that a flood can fill. */
#pragma once

#include "common/json.h"

/* Adds "conntrack.NAME" for entries, limit, drop and early_drop, if conntrack is loaded;
 * "neighbor.NAME" for entries, limit, res_failed and table_fulls; and "route_cache.NAME" for its
 * limit and columns of /proc/net/stat/rt_cache, if there is one. Any thread may call it. */
void tables_read(json_t *counters, int family);

/* Adds "neighbor.unresolved": this namespace's INCOMPLETE and FAILED entries, and
 * "neighbor.unresolved_discards". */
void tables_count_unresolved(json_t *counters, int family);

/* IPv4 had one until Linux 3.5. Flushing does nothing where there is none. */
bool tables_have_route_cache(void);
bool tables_flush_route_cache(void);
