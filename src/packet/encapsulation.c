#include "encapsulation.h"

#include "common/fail.h"

enum { FIRST_TUNNEL_ID = 1000 };

const char *const tunnel_names[TUNNEL_COUNT + 1] = {"none", "vxlan", "geneve", "gre",
                                                    "ipip", "mpls",  "srv6"};

struct encapsulation encapsulation_make(const uint16_t vlans[VLANS_MAX], enum tunnel tunnel,
                                        const struct space *space, enum side side)
{
    bool has_id = tunnel_has_ethernet(tunnel) || tunnel == TUNNEL_MPLS;
    enum host receiver = side == SIDE_OUT        ? HOST_TESTER
                         : tunnel == TUNNEL_SRV6 ? HOST_DUT_SID
                                                 : HOST_DUT;
    return (struct encapsulation){
        .vlans = {vlans[0], vlans[1]},
        .tunnel = tunnel,
        .id = has_id ? FIRST_TUNNEL_ID + side : 0,
        .source = space_host(space, side, side == SIDE_OUT ? HOST_DUT : HOST_TESTER),
        .destination = space_host(space, side, receiver),
    };
}

unsigned encapsulation_bytes(const uint16_t vlans[VLANS_MAX], enum tunnel tunnel, int family)
{
    /* After the outer IP header: UDP, the tunnel's own header and Ethernet; or that header alone.
     */
    static const unsigned own_bytes[TUNNEL_COUNT] = {
        [TUNNEL_VXLAN] = 30, [TUNNEL_GENEVE] = 30, [TUNNEL_GRE] = 4,
        [TUNNEL_MPLS] = 4,   [TUNNEL_SRV6] = 24,
    };
    unsigned ip_bytes = !tunnel || tunnel == TUNNEL_MPLS ? 0 : family == 4 ? 20 : 40;
    return VLAN_TAG_BYTES * (unsigned)(!!vlans[0] + !!vlans[1]) + ip_bytes + own_bytes[tunnel];
}

json_t *encapsulation_pack(const struct encapsulation *encapsulation, int family)
{
    char source[PREFIX_TEXT_BYTES], destination[PREFIX_TEXT_BYTES];
    return json_pack("{s:[i, i], s:i, s:i, s:s, s:s}", "vlans", encapsulation->vlans[0],
                     encapsulation->vlans[1], "tunnel", encapsulation->tunnel, "id",
                     encapsulation->id, "source",
                     prefix_format(&encapsulation->source, family, source), "destination",
                     prefix_format(&encapsulation->destination, family, destination));
}

bool encapsulation_unpack(const json_t *packed, int family, struct encapsulation *encapsulation)
{
    int outer, inner;
    const char *source, *destination;
    *encapsulation = (struct encapsulation){0};
    if (!packed)
        return true;
    if (!unpack(packed, "{s:[i, i], s:i, s:i, s:s, s:s}", "vlans", &outer, &inner, "tunnel",
                &encapsulation->tunnel, "id", &encapsulation->id, "source", &source, "destination",
                &destination))
        return false;
    encapsulation->vlans[0] = (uint16_t)outer;
    encapsulation->vlans[1] = (uint16_t)inner;
    if ((unsigned)encapsulation->tunnel >= TUNNEL_COUNT ||
        (encapsulation->tunnel == TUNNEL_SRV6 && family != 6))
        return fail("there is no tunnel %d for IPv%d", encapsulation->tunnel, family);
    return prefix_parse(source, family, &encapsulation->source) &&
           prefix_parse(destination, family, &encapsulation->destination);
}
