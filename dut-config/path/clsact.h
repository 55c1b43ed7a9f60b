/* The qdisc that holds a link's tc filters. */
#pragma once

#include "common/json.h"
#include "link/netlink.h"

bool clsact_add(unsigned ifindex);
/* Undoes the journal's entries of the kind "clsact". The filters go with it. */
bool clsact_remove(const json_t *ifindex);

/* The start of a request for a filter on the link's ingress. `protocol` is in network order. */
struct nl_msg *clsact_filter(unsigned ifindex, uint32_t priority, uint16_t protocol,
                             const char *kind);
