/* Answers ARP requests and IPv6 neighbor solicitations for the tester's address on a link. */
#pragma once

#include <net/ethernet.h>

#include "common/prefix.h"

enum { NEIGHBOR_REPLY_BYTES_MAX = 86 };

struct identity {
    struct ether_addr mac;
    int family;
    struct prefix address, more_hosts;
};

/* Whether the frame is ARP or neighbor discovery at all, and so not a stray. */
bool neighbor_is_discovery(const uint8_t *frame, size_t length);

/* Returns the length of the reply, or 0 if the frame asks for none. */
size_t neighbor_reply(const struct identity *identity, const uint8_t *frame, size_t length,
                      uint8_t reply[NEIGHBOR_REPLY_BYTES_MAX]);
