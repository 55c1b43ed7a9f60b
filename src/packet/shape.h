/* What a stream's frames look like, apart from their addresses. */
#pragma once

#include "common/json.h"

enum protocol {
    PROTOCOL_UDP,
    PROTOCOL_TCP_SYN,
    PROTOCOL_ICMP,
    /* What follows those in a connection. Frame N belongs to the Nth SYN. */
    PROTOCOL_ICMP_REPLY,
    PROTOCOL_TCP_SYN_ACK,
    PROTOCOL_TCP_CLIENT_ACK,
    PROTOCOL_TCP_SERVER_ACK,
    PROTOCOL_COUNT
};

struct port_range {
    uint32_t first, count; /* a count of 0 is the default */
};

/* The simple IMIX is 7:4:1 of the smallest frame and these two. */
enum { IMIX_MIDDLE_BYTES = 594, IMIX_LARGEST_BYTES = 1518 };

struct shape {
    int protocol;         /* enum protocol */
    uint64_t frame_bytes; /* with the FCS; for a mix, the largest */
    bool mixed;
    uint64_t flows;        /* 0 keeps the ports constant, and draws addresses for every frame */
    double replayed_bytes; /* the mean size of a capture that is sent instead; or 0 */
    struct port_range source_ports, destination_ports;
    unsigned outer_bytes; /* that tags and a tunnel add to each frame as it is sent */
};

/* The smallest frame, with its FCS, that has room for the signature. */
unsigned shape_least_bytes(int protocol, int family);
/* As it is sent. */
double shape_mean_bytes(const struct shape *shape, int family);

/* Adds its members to `object`, or reads them from it. */
void shape_pack(const struct shape *shape, json_t *object);
bool shape_unpack(const json_t *object, struct shape *shape);
