/* Gives each lost frame a cause, from counters that the kernel and the tester keep anyway. */
#pragma once

#include "model/dut_counters.h"

/* In the order in which a frame meets them. */
enum cause {
    CAUSE_TESTER_UNSENT,
    CAUSE_DUT_RING_FULL,
    CAUSE_FAST_PATH,
    CAUSE_BAD_HEADER,
    CAUSE_NO_ROUTE,
    CAUSE_RP_FILTER,
    CAUSE_ROUTE_CACHE_FULL,
    CAUSE_NOT_FORWARDING,
    CAUSE_TOO_BIG,
    CAUSE_IP_DISCARD,
    CAUSE_CONNTRACK_FULL,
    CAUSE_NETFILTER,
    CAUSE_NEIGHBOR,
    CAUSE_QDISC,
    CAUSE_DUT_EGRESS_FULL,
    CAUSE_TESTER_RING_FULL,
    CAUSE_COUNT,
};
extern const char *const cause_names[CAUSE_COUNT];

/* What can drop frames with no counter of its own. */
struct droppers {
    bool fast_path;                /* XDP or tc, before the stack */
    bool netfilter;                /* at any hook */
    bool postrouting, egress_hook; /* at these */
};

/* On the frames that go in at some ports, and should come out at others. */
struct loss_evidence {
    unsigned ingress, egress; /* a bit for each port */
    int64_t lost;             /* not counting those sent with no route on purpose, */
    int64_t unrouted;         /* though the counters include them */
    int64_t offered, refused, duplicated;
    const struct port_report *ports; /* the tester's, LAB_PORTS_MAX of them */
    /* How the counters moved on the DUT, and on the tester's ends of its links. */
    const struct dut_counters *dut, *far_ends;
    struct droppers droppers;
};

struct losses {
    int64_t counts[CAUSE_COUNT];
    int64_t unexplained;
    int64_t not_admitted; /* never got past the DUT's ring; with the frames that had no route */
};

/* The counts and `unexplained` add up to `lost`, and none is negative. */
struct losses explain_loss(const struct loss_evidence *evidence);

/* The links count each direction, and the rest of the kernel both together. Each direction gets as
 * much of a shared cause as the other's loss cannot hold. */
void explain_both_ways(const struct loss_evidence directions[2], const struct losses *together,
                       struct losses each[2]);

void losses_add(struct losses *sum, const struct losses *losses);
enum cause losses_largest(const struct losses *losses);

/* The causes that occurred, by name. */
json_t *losses_json(const struct losses *losses);
