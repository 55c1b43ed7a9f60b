/* The kinds of port, and the steps that bring one up and down. */
#pragma once

#include "port.h"

/* Each step is done for all ports before the next.
 * `description` is {"kind", "name", "mac", "must_be_unused", "timestamps"}; without a "mac" the
 * port's own is used. */
bool port_find(struct port *port, const json_t *description, unsigned frame_bytes);
/* Refuses a NIC that is in use. `pci_addresses` are those of all the ports. */
bool port_check(const struct port *port, const json_t *pci_addresses);
/* Takes its NIC from the kernel, for `port->queues` workers. */
bool port_take(struct port *port);
/* Once DPDK has started. */
bool port_open(struct port *port);
/* After any of these, even if it failed. */
void port_close(struct port *port);

struct link_status port_status(const struct port *port);

/* {"mac", "speed_mbps", "numa_node", "driver", "pause", "offloads", "queues", "promiscuous"}, with
 * null for what is unknown. */
json_t *port_describe(const struct port *port);
