/* Gives each lost frame a cause, from counters that the kernel and the tester keep anyway. */
#pragma once

#include "common/json.h"

/* In the order in which a frame meets them. */
enum cause {
    CAUSE_TESTER_UNSENT,
    CAUSE_DUT_RING_FULL,
    CAUSE_FAST_PATH,
    CAUSE_BAD_HEADER,
    CAUSE_NO_ROUTE,
    CAUSE_RP_FILTER,
    CAUSE_NOT_FORWARDING,
    CAUSE_TOO_BIG,
    CAUSE_IP_DISCARD,
    CAUSE_CONNTRACK_FULL,
    CAUSE_NETFILTER,
    CAUSE_NEIGHBOR,
    CAUSE_DUT_EGRESS_FULL,
    CAUSE_TESTER_RING_FULL,
    CAUSE_COUNT,
};
extern const char *const cause_names[CAUSE_COUNT];

struct loss_evidence {
    int64_t lost;     /* not counting those sent with no route on purpose, */
    int64_t unrouted; /* though the counters include them */
    int64_t offered;  /* all that the tester's port took */
    int64_t refused;  /* of those, for want of room in a ring that is the DUT's */
    int64_t tester_missed;
    /* Frames that crossed the DUT's links and are not one of the trial's own, once each. */
    int64_t others_entering, others_leaving, discovery_leaving;
    /* How fwdlab-dut's counters moved on the DUT and on the tester's links; either may be NULL. */
    const json_t *dut, *far_ends;
    bool drops_early, filters, filters_egress;
};

struct losses {
    int64_t counts[CAUSE_COUNT];
    int64_t unexplained;
    int64_t inferred; /* of those counted: found missing between two counters, so maybe in flight */
};

/* The counts and `unexplained` add up to `lost`, and none is negative. */
struct losses explain_loss(const struct loss_evidence *evidence);

enum cause losses_largest(const struct losses *losses);

/* The causes that occurred, by name. */
json_t *losses_json(const struct losses *losses);

/* How many packets the IP layer forwarded, by the moves of the DUT's counters. */
int64_t stack_forwarded(const json_t *dut);
