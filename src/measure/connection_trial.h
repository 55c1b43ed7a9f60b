/* One step of RFC 9693: empty the DUT's table, open connections, and ask each for a frame back. */
#pragma once

#include "trial.h"

enum { FLAW_BYTES = 160 };

/* Of several streams, each count is that of the one that fared worst. */
struct connection_trial {
    uint64_t count;
    double rate_per_s;

    double offered_per_s; /* that rate, or less if the tester fell short of it */
    double held;          /* the connections whose frames all came back */
    double sustained;     /* the same, less those that only a queue or a token bucket let through */
    double overflowed;    /* frames that found no room in a ring or a queue, in either phase */
    enum cause cause;     /* of most of the lost frames; CAUSE_COUNT if none is known */
    bool was_refused;     /* conntrack turned a connection away, or evicted one for it */
    bool was_answered;    /* by the DUT itself, and none was forwarded */
    bool overlapped;      /* a handshake's three frames were mixed for most of the time */
    double table_limit;   /* nf_conntrack_max; NaN unless the DUT tracked the connections */
    double ns_per_connection;
    char flaw[FLAW_BYTES]; /* how the tester or the machine spoiled it; or empty */
};

/* It has its count and its rate. The second phase is left out once more than `spare` are lost. */
bool connection_trial_run(struct measurement *measurement, double spare,
                          struct connection_trial *trial);

json_t *connection_trial_json(const struct connection_trial *trial);
