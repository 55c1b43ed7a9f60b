/* What a cell asks of the DUT's links beyond plain IP over Ethernet. */
#pragma once

#include "packet/encapsulation.h"

struct link_options {
    uint16_t vlans[VLANS_MAX]; /* on both links */
    int encap, decap;          /* enum tunnel: on the egress, and on the ingress */
    uint64_t next_hops;        /* 0 is as 1 */
};

static inline enum tunnel link_tunnel(const struct link_options *links, enum side side)
{
    return side == SIDE_IN ? links->decap : links->encap;
}

static inline unsigned link_outer_bytes(const struct link_options *links, enum side side,
                                        int family)
{
    return encapsulation_bytes(links->vlans, link_tunnel(links, side), family);
}

static inline bool links_are_plain(const struct link_options *links)
{
    return !links->vlans[0] && !links->encap && !links->decap && links->next_hops <= 1;
}
