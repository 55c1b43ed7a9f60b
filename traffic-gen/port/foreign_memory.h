/* Lets a port send frames that lie outside DPDK's own memory. */
#pragma once

#include "common/channel.h"
#include "port.h"

/* Where a NIC finds such memory. Any IOMMU reaches 39 bits, and DPDK's own pages lie lower. */
#define FOREIGN_IOVA (UINT64_C(1) << 38)

/* Returns whether the port can read `memory`, which is whole huge pages. A NIC needs an IOMMU for
 * it. There is one such memory at a time. */
bool foreign_memory_offer(const struct port *port, struct attachment memory);
/* Before that memory is freed. */
void foreign_memory_withdraw(void);
