/* The ports that a ruleset names. */
#pragma once

#include "common/json.h"

enum port_use {
    PORT_AS_INGRESS = 1 << 0,
    PORT_AS_EGRESS = 1 << 1,
    PORT_MUST_EXIST = 1 << 2, /* nft looks its index up, or hooks it */
    PORT_AS_SOURCE = 1 << 3,  /* the ingress of a rule that names an egress too */
};

/* Maps each name or pattern, such as "eth*", to its uses, in the text's order. "lo" is left out. */
json_t *nft_ports(const char *text);
json_t *iptables_ports(const char *text);
