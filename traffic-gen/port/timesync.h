/* Hardware timestamps on a PCI port: DPDK's timesync calls, and a frame's own receive timestamp
 * where the NIC gives one. */
#pragma once

#include "port.h"

/* Adds what the device must be configured with. */
void timesync_configure(const struct rte_eth_dev_info *info, struct rte_eth_conf *settings);
/* Once it has started. From then on its receive queues keep probes from the receivers. */
bool timesync_open(struct port *port, const struct rte_eth_conf *settings);
