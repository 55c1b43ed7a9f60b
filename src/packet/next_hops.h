/* The tester plays each equal-cost next hop under a MAC address that ends in its index. */
#pragma once

#include <net/ethernet.h>
#include <stdint.h>

enum { NEXT_HOPS_MAX = 64 };
#define NEXT_HOP_MAC_FORMAT "02:fd:00:00:02:%02x"

static inline uint8_t next_hop_of(const uint8_t *frame)
{
    return frame[ETHER_ADDR_LEN - 1] % NEXT_HOPS_MAX;
}
