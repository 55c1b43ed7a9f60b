#include "dissect.h"

#include <netinet/in.h>

#include "checksum.h"
#include "template.h"

enum { UDP_BYTES = 8, OVERLAY_BYTES = 8, GRE_CHECKSUM = 0x8000, GRE_OPTIONS = 0xb000 };

/* An IP packet that may be a tunnel's. Offsets count from the start of the frame. */
struct carrier {
    const uint8_t *frame;
    size_t length, payload_at;
    bool ipv4;
};

struct envelope envelope_of(const struct encapsulation *encapsulation, int family)
{
    bool has_address = encapsulation->tunnel && encapsulation->tunnel != TUNNEL_MPLS;
    const uint8_t *last_word = encapsulation->destination.address + family_bits(family) / 8 - 4;
    return (struct envelope){{encapsulation->vlans[0], encapsulation->vlans[1]},
                             (uint32_t)encapsulation->tunnel,
                             encapsulation->id,
                             has_address ? load32(last_word) : 0};
}

static bool is_ip_type(uint32_t type)
{
    return type == ETHERTYPE_IP || type == ETHERTYPE_IPV6;
}

static bool udp_is_whole(const struct carrier *carrier)
{
    const uint8_t *udp = carrier->frame + carrier->payload_at;
    const size_t bytes = carrier->length - carrier->payload_at, addresses = carrier->ipv4 ? 8 : 32;
    if (load_be16(udp + 4) != bytes || !load16(udp + 6))
        return load_be16(udp + 4) == bytes && carrier->ipv4;
    return checksum_holds(checksum_add_wide(load16(udp + 4) + htobe16(IPPROTO_UDP), udp - addresses,
                                            addresses + bytes));
}

/* Each of these returns the offset of the packet inside, or 0 if there is none. */
static size_t open_overlay(const struct carrier *carrier, struct dissection *found)
{
    const uint8_t *udp = carrier->frame + carrier->payload_at, *header = udp + UDP_BYTES;
    size_t at = carrier->payload_at + UDP_BYTES + OVERLAY_BYTES + ETHER_HDR_LEN;
    if (at > carrier->length)
        return 0;
    uint32_t port = load_be16(udp + 2);
    at += port == GENEVE_PORT ? 4U * (header[0] & 0x3f) : 0;
    if ((port != VXLAN_PORT && port != GENEVE_PORT) || at > carrier->length ||
        !is_ip_type(load_be16(carrier->frame + at - 2)))
        return 0;
    found->envelope.tunnel = port == VXLAN_PORT ? TUNNEL_VXLAN : TUNNEL_GENEVE;
    found->envelope.id = load_be32(header + 4) >> 8;
    found->damaged = !udp_is_whole(carrier);
    return at;
}

/* RFC 2890: the checksum, the key and the sequence number take a word each. */
static size_t open_gre(const struct carrier *carrier, struct dissection *found)
{
    const uint8_t *header = carrier->frame + carrier->payload_at;
    if (!is_ip_type(load_be16(header + 2)))
        return 0;
    uint32_t flags = load_be16(header);
    found->envelope.tunnel = TUNNEL_GRE;
    found->damaged =
        flags & GRE_CHECKSUM &&
        !checksum_holds(checksum_add_wide(0, header, carrier->length - carrier->payload_at));
    return carrier->payload_at + 4 + 4 * (size_t)__builtin_popcount(flags & GRE_OPTIONS);
}

static size_t open_payload(struct carrier *carrier, uint8_t protocol, struct dissection *found)
{
    if (protocol == IPPROTO_UDP)
        return open_overlay(carrier, found);
    /* Linux's IPv6 tunnels add a destination option, and SRv6 has its routing header. */
    bool routed = !carrier->ipv4 && protocol == IPPROTO_ROUTING;
    if (routed || (!carrier->ipv4 && protocol == IPPROTO_DSTOPTS)) {
        protocol = carrier->frame[carrier->payload_at];
        carrier->payload_at += 8 * (1 + (size_t)carrier->frame[carrier->payload_at + 1]);
    }
    if (carrier->payload_at + IPV4_HEADER_BYTES > carrier->length)
        return 0;
    if (protocol == IPPROTO_GRE)
        return open_gre(carrier, found);
    if (protocol != IPPROTO_IPIP && protocol != IPPROTO_IPV6)
        return 0;
    found->envelope.tunnel = routed ? TUNNEL_SRV6 : TUNNEL_IPIP;
    return carrier->payload_at;
}

/* Returns `at` itself for a packet that is no tunnel's. */
static size_t open_ip(const uint8_t *frame, size_t length, size_t at, bool ipv4,
                      struct dissection *found)
{
    const uint8_t *header = frame + at;
    struct carrier carrier = {frame, length, at + (ipv4 ? IPV4_HEADER_BYTES : IPV6_HEADER_BYTES),
                              ipv4};
    if (carrier.payload_at + IPV4_HEADER_BYTES > length)
        return at;
    uint32_t destination = load32(frame + carrier.payload_at - 4);
    size_t inner_at = open_payload(&carrier, header[ipv4 ? 9 : 6], found);
    if (!inner_at)
        return at;
    found->envelope.destination = destination;
    found->damaged |= ipv4 ? load_be16(header + 2) != length - at ||
                                 !checksum_holds(checksum_add_wide(0, header, IPV4_HEADER_BYTES))
                           : load_be16(header + 4) != length - at - IPV6_HEADER_BYTES;
    return inner_at;
}

/* The id is the top label. */
static size_t open_labels(const uint8_t *frame, size_t length, size_t at, struct dissection *found)
{
    found->envelope.tunnel = TUNNEL_MPLS;
    found->envelope.id = load_be32(frame + at) >> 12;
    while (at + 4 < length && !(frame[at + 2] & 1))
        at += 4;
    return at + 4;
}

void dissect(const uint8_t *frame, size_t length, struct dissection *found)
{
    *found = (struct dissection){0};
    if (length < ETHER_HDR_LEN + IPV4_HEADER_BYTES)
        return;
    size_t at = ETHER_HDR_LEN;
    uint32_t type = load_be16(frame + at - 2);
    for (size_t tag = 0; tag < VLANS_MAX && (type == ETH_P_8021Q || type == ETH_P_8021AD); tag++) {
        found->envelope.vlans[tag] = load_be16(frame + at) & 0xfff;
        at += VLAN_TAG_BYTES;
        type = load_be16(frame + at - 2);
    }
    if (type == ETH_P_MPLS_UC)
        at = open_labels(frame, length, at, found);
    else if (is_ip_type(type))
        at = open_ip(frame, length, at, type == ETHERTYPE_IP, found);
    else
        at = length;
    found->shift = (uint16_t)(at - ETHER_HDR_LEN);
    if (at + IPV4_HEADER_BYTES > length)
        *found = (struct dissection){0};
}
