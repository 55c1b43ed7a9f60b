/* rte_eal_init(), without two costs that it has no option for. Each repeat starts new testers, and
 * for virtual devices these two were half of that time. */
#pragma once

#include "common/json.h"

/* `drivers` lists the only ones that will be used, such as "net_af_xdp". With NULL, as for a NIC,
 * DPDK starts in its own way. */
int eal_init(int argc, char **argv, const json_t *drivers);
