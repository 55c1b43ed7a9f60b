/* Those of DPDK's calls on a NIC that a modelled one answers in its place. None is in a packet
 * loop. */
#pragma once

#include <rte_ethdev.h>

struct ethdev {
    typeof(rte_eth_dev_info_get) *info_get;
    typeof(rte_eth_dev_configure) *configure;
    typeof(rte_eth_rx_queue_setup) *rx_queue_setup;
    typeof(rte_eth_tx_queue_setup) *tx_queue_setup;
    typeof(rte_eth_dev_start) *start;
    typeof(rte_eth_link_get_nowait) *link_get;
    typeof(rte_eth_stats_get) *stats_get;
    typeof(rte_eth_xstats_get_names) *xstats_get_names;
    typeof(rte_eth_xstats_get) *xstats_get;
};

extern const struct ethdev dpdk_ethdev;
