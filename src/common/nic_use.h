/* Keeps an agent off a NIC that the machine is using. */
#pragma once

#include <stdbool.h>

/* Refuses an interface that has a master, an interface on top of it, an address or a route, and
 * names it. What IPv6 gives to every link that is up does not count. */
bool nic_check_unused(const char *interface);
