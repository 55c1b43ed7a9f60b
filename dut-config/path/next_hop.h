/* The Ethernet header that a path without a neighbor lookup writes. */
#pragma once

#include "common/json.h"

/* A request's "next_hop_mac" and "mac", as they stand at the start of a frame. */
bool next_hop_addresses(const json_t *request, unsigned char addresses[12]);
