/* The forwarding paths that keep a count of their own. */
#pragma once

#include "common/json.h"

/* Each adds "path.carried", if its path is the one in use. */
void xdp_count(json_t *counters);
void flower_count(json_t *counters);

/* Detaches the programs. */
void xdp_release(void);

/* Removes the rules. */
void flower_release(void);

/* A request's "next_hop_mac" and "mac", as they stand at the start of a frame. */
bool path_addresses(const json_t *request, unsigned char addresses[12]);
