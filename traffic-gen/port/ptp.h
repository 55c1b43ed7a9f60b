/* Timestamp probes are PTP Sync messages, since many NICs time nothing else. */
#pragma once

#include <net/ethernet.h>
#include <stddef.h>

#include "packet/prefix.h"
#include "ptp_layout.h"

enum { PTP_FRAME_BYTES_MAX = PTP_IN_IPV6_AT + PTP_SYNC_BYTES };

struct ptp_route {
    int family; /* of the UDP that carries it; 0 for PTP directly over Ethernet */
    struct ether_addr source_mac, destination_mac;
    struct prefix source, destination;
};

/* Returns the frame's length. */
size_t ptp_write(const struct ptp_route *route, uint16_t number,
                 uint8_t frame[PTP_FRAME_BYTES_MAX]);
bool ptp_recognize(const uint8_t *frame, size_t length, uint16_t *number);
