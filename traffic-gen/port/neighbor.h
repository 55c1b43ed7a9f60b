/* ARP and IPv6 neighbor discovery on a link: answers for the tester, and asks for the DUT. */
#pragma once

#include <net/ethernet.h>

#include "packet/prefix.h"

enum { NEIGHBOR_REPLY_BYTES_MAX = 86 }; /* a question is no longer */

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

/* Writes the request for `target`'s MAC address, and returns its length. */
size_t neighbor_question(const struct identity *identity, const struct prefix *target,
                         uint8_t question[NEIGHBOR_REPLY_BYTES_MAX]);

/* Whether the frame answers that request, and if so with what. */
bool neighbor_read_answer(int family, const struct prefix *target, const uint8_t *frame,
                          size_t length, struct ether_addr *mac);

/* One address, at full length. Any "/LENGTH" is that of its link, and is ignored. */
bool neighbor_parse_address(const char *text, int family, struct prefix *address);
