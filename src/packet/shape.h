/* What a stream's frames look like, apart from their addresses. */
#pragma once

#include "common/json.h"

enum protocol { PROTOCOL_UDP, PROTOCOL_TCP_SYN, PROTOCOL_ICMP };

/* The simple IMIX is 7:4:1 of the smallest frame and these two. */
enum { IMIX_MIDDLE_BYTES = 594, IMIX_LARGEST_BYTES = 1518 };

struct shape {
    int protocol;         /* enum protocol */
    uint64_t frame_bytes; /* with the FCS; for a mix, the largest */
    bool mixed;
    uint64_t flows;        /* 0 keeps the ports constant, and draws addresses for every frame */
    double replayed_bytes; /* the mean size of a capture that is sent instead; or 0 */
};

/* The smallest frame, with its FCS, that has room for the signature. */
unsigned shape_least_bytes(int protocol, int family);
double shape_mean_bytes(const struct shape *shape, int family);

/* Adds its members to `object`, or reads them from it. */
void shape_pack(const struct shape *shape, json_t *object);
bool shape_unpack(const json_t *object, struct shape *shape);
