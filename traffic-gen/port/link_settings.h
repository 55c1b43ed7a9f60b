/* Reads and writes the settings of a kernel interface that the tester may change. */
#pragma once

#include <linux/ethtool.h>
#include <net/if.h>
#include <stdbool.h>

/* Numbers only, so that a journal can keep them as an array. */
enum link_setting {
    LINK_COMBINED_QUEUES,
    LINK_RECEIVE_QUEUES,
    LINK_SEND_QUEUES,
    LINK_PAUSE_NEGOTIATED,
    LINK_PAUSE_RECEIVED,
    LINK_PAUSE_SENT,
    LINK_MTU,
    LINK_WITHOUT_IPV6,
    LINK_FLAGS, /* IFF_UP, IFF_PROMISC and IFF_ALLMULTI */
    LINK_SETTINGS,
};

/* What the driver or the kernel lacks reads as 0. */
bool link_settings_read(const char *name, unsigned settings[LINK_SETTINGS]);
/* Changes those that differ. A NIC may keep its pause settings, so read them back. */
bool link_settings_write(const char *name, const unsigned settings[LINK_SETTINGS]);
