#include "packet.h"

#include <netinet/in.h>

#include "packet/checksum.h"

enum { IPV4_CHECKSUM_OFFSET = 10, EXTENSION_UNIT = 8 };

struct layout {
    size_t addresses_at, hop_limit_at, l4_at;
    uint8_t protocol;
    bool fragment, later_fragment, has_route_options;
};

size_t packet_length(const uint8_t *packet, size_t bytes, int family)
{
    if (bytes < (family == 4 ? IPV4_HEADER_BYTES : IPV6_HEADER_BYTES) || packet[0] >> 4 != family)
        return 0;
    size_t length = family == 4 ? get16(packet + 2) : IPV6_HEADER_BYTES + get16(packet + 4);
    return length < IPV4_HEADER_BYTES ? 0 : length;
}

static struct layout ipv4_layout(const uint8_t *packet)
{
    unsigned fragment = get16(packet + 6);
    return (struct layout){.addresses_at = 12,
                           .hop_limit_at = 8,
                           .l4_at = IPV4_HEADER_BYTES,
                           .protocol = packet[9],
                           .fragment = fragment & 0x3fff,
                           .later_fragment = fragment & 0x1fff,
                           .has_route_options = (packet[0] & 0xf) != IPV4_HEADER_BYTES / 4};
}

static struct layout ipv6_layout(const uint8_t *packet, size_t length)
{
    struct layout layout = {
        .addresses_at = 8, .hop_limit_at = 7, .l4_at = IPV6_HEADER_BYTES, .protocol = packet[6]};
    while (!layout.later_fragment && layout.l4_at + EXTENSION_UNIT <= length &&
           (layout.protocol == IPPROTO_HOPOPTS || layout.protocol == IPPROTO_DSTOPTS ||
            layout.protocol == IPPROTO_FRAGMENT)) {
        const uint8_t *extension = packet + layout.l4_at;
        bool fragment = layout.protocol == IPPROTO_FRAGMENT;
        layout.fragment |= fragment;
        layout.later_fragment = fragment && get16(extension + 2) >> 3;
        layout.l4_at += fragment ? EXTENSION_UNIT : EXTENSION_UNIT * (1 + (size_t)extension[1]);
        layout.protocol = extension[0];
    }
    layout.has_route_options = layout.protocol == IPPROTO_ROUTING;
    return layout;
}

static bool is_unicast(const struct prefix *address, int family)
{
    const uint8_t *bytes = address->address;
    if (family == 4)
        return bytes[0] >> 4 != 0xe && memcmp(bytes, "\xff\xff\xff\xff", 4) != 0;
    return bytes[0] != 0xff && !(bytes[0] == 0xfe && bytes[1] >> 6 == 2);
}

static const char *place_addresses(uint8_t *addresses, const struct space *space)
{
    size_t bytes = family_bits(space->family) / 8;
    for (uint8_t *at = addresses; at < addresses + 2 * bytes; at += bytes) {
        struct prefix address = {.length = (uint8_t)(8 * bytes)};
        memcpy(address.address, at, bytes);
        if (!is_unicast(&address, space->family))
            return "not_unicast";
        if (space->folded)
            address = prefix_fold(&address, space->family);
        if (space_reserves(space, &address))
            return "martian";
        memcpy(at, address.address, bytes);
    }
    return NULL;
}

/* Where the transport's checksum and payload are; 0 for a protocol that we do not know. */
static size_t find_payload(const uint8_t *packet, size_t length, const struct layout *layout,
                           size_t *checksum_at)
{
    bool tcp = layout->protocol == IPPROTO_TCP, udp = layout->protocol == IPPROTO_UDP;
    bool icmp = layout->protocol == IPPROTO_ICMP || layout->protocol == IPPROTO_ICMPV6;
    size_t end = layout->l4_at + (tcp ? 20 : 8);
    if (layout->later_fragment || !(tcp || udp || icmp) || end > length)
        return 0;
    *checksum_at = layout->l4_at + (tcp ? 16 : udp ? 6 : 2);
    size_t options_end = tcp ? layout->l4_at + 4 * (size_t)(packet[layout->l4_at + 12] >> 4) : 0;
    return options_end > end ? options_end : end;
}

static void put_checksum(uint8_t *at, uint32_t sum, uint16_t zero)
{
    uint16_t checksum = (uint16_t)checksum_finish(sum);
    memcpy(at, checksum ? &checksum : &zero, 2);
}

/* A first fragment: the rest of what its checksum covers is in other packets, so that is only
 * adjusted for the new addresses. A field of 0 is UDP's "none". */
static void adjust_checksum(uint8_t *field, uint32_t old_sum, uint32_t new_sum, uint16_t zero)
{
    uint32_t before = checksum_add(0, field, 2);
    if (before)
        put_checksum(field, (before ^ 0xffff) + checksum_finish(old_sum) + new_sum, zero);
}

/* The sums are those of its addresses, as captured and as they are now. */
static void adapt_transport(uint8_t *packet, const struct layout *layout, uint32_t old_sum,
                            uint32_t new_sum, struct recorded_packet *header)
{
    const size_t length = header->length;
    const bool has_pseudo_header = layout->protocol != IPPROTO_ICMP;
    size_t checksum_at = 0, payload_at = find_payload(packet, length, layout, &checksum_at);
    header->zero_checksum = layout->protocol == IPPROTO_UDP ? 0xffff : 0;
    if (payload_at && layout->fragment && has_pseudo_header)
        adjust_checksum(packet + checksum_at, old_sum, new_sum, header->zero_checksum);
    if (!payload_at || layout->fragment)
        return;
    if (payload_at + SIGNATURE_BYTES <= length) {
        header->checksum_at = (uint16_t)checksum_at;
        header->signature_at = (uint16_t)signature_place(length);
        memset(packet + header->signature_at, 0, SIGNATURE_BYTES);
    }
    size_t l4_bytes = length - layout->l4_at;
    uint32_t sum =
        has_pseudo_header ? new_sum + htobe16(layout->protocol) + htobe16((uint16_t)l4_bytes) : 0;
    memset(packet + checksum_at, 0, 2);
    put_checksum(packet + checksum_at,
                 checksum_add(sum, packet + layout->l4_at, (l4_bytes + 1) & ~1UL),
                 header->zero_checksum);
}

const char *packet_adapt(uint8_t *packet, const struct space *space, struct recorded_packet *header)
{
    const size_t pair_bytes = 2 * (size_t)family_bits(space->family) / 8;
    struct layout layout =
        space->family == 4 ? ipv4_layout(packet) : ipv6_layout(packet, header->length);
    uint8_t *addresses = packet + layout.addresses_at;
    uint32_t old_sum = checksum_add(0, addresses, pair_bytes);
    const char *refusal = layout.has_route_options ? "options" /* they may hold addresses */
                          : packet[layout.hop_limit_at] < 2 ? "hop_limit"
                                                            : place_addresses(addresses, space);
    if (refusal)
        return refusal;
    if (space->family == 4) {
        memset(packet + IPV4_CHECKSUM_OFFSET, 0, 2);
        put_checksum(packet + IPV4_CHECKSUM_OFFSET, checksum_add(0, packet, IPV4_HEADER_BYTES), 0);
    }
    adapt_transport(packet, &layout, old_sum, checksum_add(0, addresses, pair_bytes), header);
    return NULL;
}
