/* What a port's device has counted against itself, and so must not be laid to the DUT. */
#pragma once

#include "port.h"

/* Running counts. */
struct port_counters {
    uint64_t missed;      /* dropped on receipt */
    uint64_t ring_missed; /* of those, as port_ring_missed() has them */
    uint64_t unsent;      /* taken from us, and dropped */
    uint64_t sent;        /* by the hardware's own count, */
    bool knows_sent;      /* if it has one */
    uint64_t link_faults;
    struct link_status link;
};

struct port_counters port_counters_read(const struct port *port);
/* Leaves out the xstats and the link, which can take a driver a millisecond. */
uint64_t port_ring_missed(const struct port *port);

/* Adds "missed", "unsent" and "link_lost" for the time since `before`, in which the port was
 * `given` frames to send, of which `returned` are known to have left. */
void port_counters_report(const struct port *port, const struct port_counters *before,
                          uint64_t given, uint64_t returned, json_t *report);
