/* The link and the Ethernet header for a path that looks no neighbor up. */
#pragma once

#include "bpf/forward.h"
#include "common/json.h"

/* From the request's "macs", which has [NEXT HOP'S, LINK'S OWN] for "in" and for "out". */
/* "devices" may name a VLAN or tunnel device in place of each port. */
bool next_hops_unpack(const json_t *request, struct next_hops *hops);
