/* How a link is set, for an agent to put back: its name, MTU, flags, sysctls, and the driver's
 * channels, rings, coalescing, pause frames and features. */
#pragma once

#include <net/if.h>

#include "json.h"

json_t *link_snapshot(const char *name);

/* The link's name now. Name and index change when a link moves to another namespace or is bound to
 * its driver again, so it is known by the snapshot's "driver", "bus" and "mac". The first two may
 * be absent. It leaves no failure message. */
bool link_find(const json_t *snapshot, char name[IF_NAMESIZE]);

/* Changes what differs. It waits for a NIC that is on its way back; one that is gone needs nothing.
 */
bool link_restore(const json_t *snapshot);
