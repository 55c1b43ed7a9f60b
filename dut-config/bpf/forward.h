/* What the forwarding programs and the agent share. */
#pragma once

#include <linux/types.h>

enum { EGRESS_PORTS_MAX = 16 };

/* For the programs that look nothing up. */
struct next_hop {
    __u32 ifindex;
    __u8 addresses[12]; /* the destination MAC, then the source */
};

struct next_hops {
    struct next_hop in, out;
};
