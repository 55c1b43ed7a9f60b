/* MAC addresses as the agents' requests and replies spell them. */
#pragma once

#include <net/ethernet.h>

#include "json.h"

bool parse_mac(const char *text, struct ether_addr *mac);
/* In lower case, with two digits for each byte. */
json_t *json_mac(const struct ether_addr *mac);
