/* Configures and starts a port's DPDK device. */
#pragma once

#include "port.h"

/* What a pool spends on a buffer beside its room: the mbuf, a header, and padding. */
enum { BUFFER_OVERHEAD_BYTES = 384 };

/* Adds a virtual device of the port's kind. Its arguments are the kind's, the port's name and
 * `more`. */
bool device_open_virtual(struct port *port, const char *more);
/* The same, without starting it. */
bool device_add_virtual(struct port *port, const char *more);
/* Starts a NIC that DPDK found as it started. */
bool device_open_pci(struct port *port);
/* The same, once the port has its id. */
bool device_open_nic(struct port *port);

struct link_status device_status(const struct port *port);

/* What one queue of the port will take of DPDK's memory. */
size_t device_queue_bytes(const struct port *port);

/* What the port's largest frame needs, and no less than 1500. */
unsigned device_mtu(const struct port *port);
