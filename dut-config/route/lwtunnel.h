/* MPLS and SRv6, which Linux does in its routes and not with devices. */
#pragma once

#include <netlink/msg.h>

#include "common/serve.h"
#include "packet/encapsulation.h"

/* Makes a route push that label or segment. Other tunnels add nothing. */
void lwtunnel_put(struct nl_msg *route, const struct encapsulation *tunnel);

/* Makes the router take frames out of an "encapsulation" on a "link", and route what is inside. */
json_t *op_decapsulate(const struct message *request);
