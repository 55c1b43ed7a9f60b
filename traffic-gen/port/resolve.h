/* Finds out a neighbor's MAC address, for a DUT that cannot be asked in any other way. */
#pragma once

#include "port.h"

/* `request` is {"port": INDEX, "family", "folded"}, and may give the "address" to ask for (the
 * DUT's on that link), the "source" to ask from (the tester's) and a "timeout_ns" (10 s).
 * Returns {"mac"}. */
json_t *resolve_neighbor(struct port *ports, size_t port_count, const json_t *request);
