/* Times probes that travel inside a trial's load, by the clocks of the two NICs. Many NICs hold one
 * time each way, so one probe is under way at a time. */
#pragma once

#include "common/ipdv.h"
#include "port/ptp.h"
#include "port/timed_port.h"

/* How far the receiver's clock was ahead of the sender's, at a moment on the sender's. */
struct clock_offset {
    int64_t at_ns, ahead_ns, error_ns;
};

struct probes {
    struct timed_port *from, *to;
    struct ptp_route route;
    int64_t lead_in_ns, patience_ns;
    int64_t next_look_ns; /* 0 before the trial starts */
    uint64_t random;
    struct clock_offset offset; /* the last that was read */
    int64_t least_error_ns;

    struct probe {
        uint16_t number;
        bool is_under_way, has_left, has_arrived;
        int64_t launched_ns, left_ns;
        struct probe_arrival arrival;
    } probe;

    /* Those with a time of departure; those that came back; of those, with a time of arrival; and
     * those whose two times made a latency. */
    uint64_t sent, departed, returned, stamped, timed;
    int64_t clock_error_ns; /* the most by which the clocks' offset may have been off */
    struct histogram latency;
    struct ipdv ipdv;
};

/* Starts a trial's counts. `probes` is all zeros, or has been used before. */
bool probes_prepare(struct probes *probes, struct timed_port *from, struct timed_port *to,
                    const struct ptp_route *route, int64_t lead_in_ns);
/* To be called often, from one thread, with the host's time. */
void probes_poll(struct probes *probes, int64_t now_ns, bool may_send);
