/* The tags and the tunnel around a packet on one link, in one direction. */
#pragma once

#include "common/json.h"
#include "space.h"

enum tunnel {
    TUNNEL_NONE,
    TUNNEL_VXLAN,
    TUNNEL_GENEVE,
    TUNNEL_GRE,
    TUNNEL_IPIP,
    TUNNEL_MPLS,
    TUNNEL_SRV6,
    TUNNEL_COUNT
};
extern const char *const tunnel_names[TUNNEL_COUNT + 1]; /* it ends with NULL */

static inline bool tunnel_has_ethernet(enum tunnel tunnel)
{
    return tunnel == TUNNEL_VXLAN || tunnel == TUNNEL_GENEVE;
}

/* In Linux. The others are a part of its routes. */
static inline bool tunnel_has_device(enum tunnel tunnel)
{
    return tunnel && tunnel < TUNNEL_MPLS;
}

enum { VLANS_MAX = 2, VLAN_TAG_BYTES = 4, VXLAN_PORT = 4789, GENEVE_PORT = 6081 };
enum { ENCAPSULATION_BYTES_MAX = 78 }; /* two tags, and VXLAN over IPv6 */

/* All zeros is a bare packet. A tunnel's outer header is of the packet's own family. */
struct encapsulation {
    uint16_t vlans[VLANS_MAX]; /* the outer one first; 0 for none */
    int tunnel;                /* enum tunnel */
    uint32_t id;               /* its VNI or label, or 0 */
    struct prefix source, destination;
};

/* That of frames on their way through the DUT: to it on the ingress, and from it on the egress. */
struct encapsulation encapsulation_make(const uint16_t vlans[VLANS_MAX], enum tunnel tunnel,
                                        const struct space *space, enum side side);

/* How much longer it makes a frame. */
unsigned encapsulation_bytes(const uint16_t vlans[VLANS_MAX], enum tunnel tunnel, int family);

static inline bool encapsulation_is_bare(const struct encapsulation *encapsulation)
{
    return !encapsulation->vlans[0] && !encapsulation->tunnel;
}

json_t *encapsulation_pack(const struct encapsulation *encapsulation, int family);
/* NULL gives a bare one. */
bool encapsulation_unpack(const json_t *packed, int family, struct encapsulation *encapsulation);
