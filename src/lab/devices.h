/* The router's links as `lab->links` asks for them: their VLANs, tunnels and next hops. */
#pragma once

#include "lab.h"

/* The device on which the router's IP layer meets a side's packets, such as "in", "out-100" or
 * "out-vxlan". The caller frees it. */
char *device_name(const struct lab *lab, enum side side);

enum { DEVICE_DEPTH_MAX = VLANS_MAX + 1 };

/* The name that netfilter sees, such as "wan0.100": of the port at depth 0, of its VLAN devices
 * above that, and of the IP layer's device at DEVICE_DEPTH_MAX. The caller frees it. */
char *device_shown_name(const struct cell *cell, enum side side, size_t depth);

/* Brings a side's port up, with all that lies on it and the addresses. */
bool devices_raise(struct lab *lab, const struct cell *cell, enum side side);

/* The members that say where routes lead: on to the next hops, and back to the ingress link. */
json_t *devices_next_hop(const struct lab *lab);
json_t *devices_way_back(const struct lab *lab);
