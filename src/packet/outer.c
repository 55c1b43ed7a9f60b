#include "outer.h"

#include <netinet/in.h>

#include "checksum.h"

enum { UDP_LENGTH_AT = 4, UDP_CHECKSUM_AT = 6, SEGMENT_ROUTING = 4, DYNAMIC_PORTS = 0xc000 };

struct writer {
    uint8_t *bytes;
    size_t at, end; /* `end` is the whole frame's */
    int family;
};

static void put(struct writer *writer, const void *data, size_t bytes)
{
    memcpy(writer->bytes + writer->at, data, bytes);
    writer->at += bytes;
}

static void put_be16(struct writer *writer, size_t value)
{
    put(writer, &(uint16_t){htobe16((uint16_t)value)}, 2);
}

static void put_be32(struct writer *writer, uint32_t value)
{
    put(writer, &(uint32_t){htobe32(value)}, 4);
}

static void put_ip_type(struct writer *writer)
{
    put_be16(writer, writer->family == 4 ? ETHERTYPE_IP : ETHERTYPE_IPV6);
}

static void put_ip(struct writer *writer, const struct encapsulation *tunnel, uint8_t protocol)
{
    put_ip_type(writer);
    uint8_t *header = writer->bytes + writer->at;
    size_t address_bytes = family_bits(writer->family) / 8;
    writer->at += ip_header_write(header, writer->family, protocol, writer->end - writer->at) -
                  2 * address_bytes;
    put(writer, tunnel->source.address, address_bytes);
    put(writer, tunnel->destination.address, address_bytes);
    if (writer->family == 4)
        store16(header + IPV4_CHECKSUM_AT - ETHER_HDR_LEN,
                checksum_finish(checksum_add(0, header, IPV4_HEADER_BYTES)));
}

/* RFC 7348 and RFC 8926. Returns the offset of the UDP header, whose source port is left 0. */
static size_t put_overlay(struct writer *writer, const struct encapsulation *tunnel)
{
    bool vxlan = tunnel->tunnel == TUNNEL_VXLAN;
    put_ip(writer, tunnel, IPPROTO_UDP);
    size_t udp_at = writer->at;
    put_be32(writer, vxlan ? VXLAN_PORT : GENEVE_PORT);
    put_be32(writer, (uint32_t)(writer->end - udp_at) << 16);
    put_be32(writer, vxlan ? 1U << 27 : ETH_P_TEB);
    put_be32(writer, tunnel->id << 8);
    put(writer, writer->bytes, 2 * ETHER_ADDR_LEN);
    put_ip_type(writer);
    return udp_at;
}

/* RFC 8754, with one segment. */
static void put_segment_list(struct writer *writer, const struct encapsulation *tunnel)
{
    put_ip(writer, tunnel, IPPROTO_ROUTING);
    put(writer, (uint8_t[8]){IPPROTO_IPV6, 2, SEGMENT_ROUTING}, 8);
    put(writer, tunnel->destination.address, sizeof tunnel->destination.address);
}

static size_t put_tunnel(struct writer *writer, const struct encapsulation *tunnel)
{
    switch (tunnel->tunnel) {
    case TUNNEL_VXLAN:
    case TUNNEL_GENEVE:
        return put_overlay(writer, tunnel);
    case TUNNEL_GRE:
        put_ip(writer, tunnel, IPPROTO_GRE);
        put_be16(writer, 0);
        put_ip_type(writer);
        return 0;
    case TUNNEL_IPIP:
        put_ip(writer, tunnel, writer->family == 4 ? IPPROTO_IPIP : IPPROTO_IPV6);
        return 0;
    case TUNNEL_MPLS:
        put_be16(writer, ETH_P_MPLS_UC);
        put_be32(writer, tunnel->id << 12 | 1U << 8 | HOP_LIMIT);
        return 0;
    case TUNNEL_SRV6:
        put_segment_list(writer, tunnel);
        return 0;
    default:
        put_ip_type(writer);
        return 0;
    }
}

/* UDP over IPv6 must have a checksum. The packet's own makes its transport part cancel its
 * addresses, so that for one size and source port the outer checksum is a constant. */
static void sum_udp_over_ipv6(uint8_t *udp, const uint8_t *end, const uint8_t *packet)
{
    uint32_t inner_pseudo_header = load16(packet + 4) + htobe16(packet[6]);
    uint32_t sum = load16(udp + UDP_LENGTH_AT) + htobe16(IPPROTO_UDP);
    sum = checksum_add(sum, udp - 32, (size_t)(end - udp) + 32);
    sum = checksum_add(sum, packet, 8) + checksum_finish(inner_pseudo_header);
    store16(udp + UDP_CHECKSUM_AT, checksum_finish(sum));
}

void outer_build(struct outer_headers *outer, const struct encapsulation *encapsulation,
                 const struct frame_template *frame)
{
    *outer =
        (struct outer_headers){.shift = (uint16_t)encapsulation_bytes(
                                   encapsulation->vlans, encapsulation->tunnel, frame->family)};
    for (size_t i = 0; i < (frame->mixed ? MIX_SIZES : 1); i++) {
        struct writer writer = {outer->bytes[i], 0, (size_t)outer->shift + frame->sizes[i].length,
                                frame->family};
        put(&writer, frame->bytes, 2 * ETHER_ADDR_LEN);
        for (size_t tag = 0; tag < VLANS_MAX && encapsulation->vlans[tag]; tag++) {
            put_be16(&writer, !tag && encapsulation->vlans[1] ? ETH_P_8021AD : ETH_P_8021Q);
            put_be16(&writer, encapsulation->vlans[tag]);
        }
        outer->udp_at = (uint16_t)put_tunnel(&writer, encapsulation);
        uint8_t packet[8];
        memcpy(packet, frame->bytes + ETHER_HDR_LEN, sizeof packet);
        store16(packet + frame->ip_length_at - ETHER_HDR_LEN, frame->sizes[i].ip_length);
        if (outer->udp_at && frame->family == 6)
            sum_udp_over_ipv6(writer.bytes + outer->udp_at, writer.bytes + writer.at, packet);
    }
}

uint16_t outer_fill(const struct outer_headers *outer, const struct frame_template *frame,
                    uint8_t *out)
{
    memcpy(out + outer->shift, frame->bytes, frame->length);
    memcpy(out, outer->bytes[0], ETHER_HDR_LEN + outer->shift);
    return outer->shift + frame->length;
}

/* As a tunnel endpoint does, so that a DUT can spread the flows inside over its queues. */
ALWAYS_INLINE void set_source_ports(const struct outer_headers *outer,
                                    const struct frame_template *frame, uint32_t first,
                                    void *const *buffers, size_t offset, size_t count,
                                    const size_t address_bytes)
{
    const size_t udp_at = offset + outer->udp_at,
                 ports_at = offset + outer->shift + frame->ports_at;
    const size_t source_end = offset + outer->shift + frame->source_at + address_bytes;
    for (uint32_t i = 0; i < count; i++) {
        uint8_t *buffer = buffers[i];
        uint32_t flow = load32(buffer + source_end - 4) * 3 +
                        load32(buffer + source_end + address_bytes - 4) + load32(buffer + ports_at);
        uint32_t port = (flow * 0x9e3779b1 >> 16) | htobe16(DYNAMIC_PORTS);
        store16(buffer + udp_at, port);
        if (address_bytes == 4)
            continue;
        const uint8_t *built =
            outer->bytes[frame->mixed ? mix_index(first + i) : 0] + outer->udp_at;
        uint32_t checksum = checksum_finish((load16(built + UDP_CHECKSUM_AT) ^ 0xffff) + port);
        store16(buffer + udp_at + UDP_CHECKSUM_AT, checksum ? checksum : 0xffff);
    }
}

void outer_finish(const struct outer_headers *outer, const struct frame_template *frame,
                  uint32_t first, void *const *buffers, size_t offset, size_t count)
{
    bool has_lengths = outer->shift > VLANS_MAX * VLAN_TAG_BYTES + 4; /* not tags and a label */
    for (uint32_t i = 0; frame->mixed && has_lengths && i < count; i++)
        memcpy((uint8_t *)buffers[i] + offset, outer->bytes[mix_index(first + i)],
               ETHER_HDR_LEN + outer->shift);
    if (outer->udp_at && frame->family == 4)
        set_source_ports(outer, frame, first, buffers, offset, count, 4);
    else if (outer->udp_at)
        set_source_ports(outer, frame, first, buffers, offset, count, 16);
}
