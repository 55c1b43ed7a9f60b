/* The keys for what a frame's headers hold: addresses, ports, replies, tags and tunnels. */
#pragma once

#include "key.h"

/* Parsers for the table of keys. `as_addresses` sets `struct address_choice`. */
bool as_addresses(const struct key *key, const char *text, struct cell *cell);
bool as_ports(const struct key *key, const char *text, struct cell *cell);
bool as_direction(const struct key *key, const char *text, struct cell *cell);
bool as_vlans(const struct key *key, const char *text, struct cell *cell);

/* Whether one of them makes no sense without IPv6. */
bool headers_need_ipv6(const struct cell *cell);

/* Refuses those that do not go together, once the cell has its table and its streams. */
bool headers_resolve(struct cell *cell);
