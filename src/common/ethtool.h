/* A link's driver settings, under the names that the ethtool program gives them. */
#pragma once

#include "json.h"

/* `name` is such as "feature.gro" or "ring.rx"; on and off are 1 and 0. It reads the value back. */
bool ethtool_set(const char *link, const char *name, unsigned value);
/* False also where the driver has no such feature. `name` is the kernel's. */
bool ethtool_feature_is_on(const char *link, const char *name);

/* Leaves it exactly that many receive queues, if its driver has channels, and reads that back.
 * With several, it asks RSS to hash UDP's ports too. */
bool ethtool_set_queues(const char *link, unsigned count);
/* True, false, or null where the driver does not tell. */
json_t *ethtool_hashes_udp_ports(const char *link);
/* A NIC may keep them on, so look once its link is up. */
void ethtool_refuse_pause_frames(const char *link);

/* All that the functions above can change. */
json_t *ethtool_snapshot(const char *link);
bool ethtool_restore(const char *link, const json_t *snapshot);
