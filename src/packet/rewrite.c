#include "rewrite.h"

#include <netinet/in.h>
#include <netinet/ip.h>

#include "checksum.h"
#include "template.h"

/* Within the transport's header. All zeros for one that we do not know. */
struct transport {
    size_t ports_at, checksum_at, bytes;
};

static struct transport transport_of(const uint8_t *packet, int family)
{
    if (family == 4 && load_be16(packet + 6) & IP_OFFMASK)
        return (struct transport){0};
    switch (packet[family == 4 ? 9 : 6]) {
    case IPPROTO_TCP:
        return (struct transport){0, 16, 20};
    case IPPROTO_UDP:
        return (struct transport){0, 6, 8};
    case IPPROTO_ICMP:
    case IPPROTO_ICMPV6:
        return (struct transport){4, 2, 8};
    default:
        return (struct transport){0};
    }
}

void rewrite_cancel(uint8_t *frame, size_t end, int family)
{
    const size_t l4_at = ETHER_HDR_LEN + (family == 4 ? IPV4_HEADER_BYTES : IPV6_HEADER_BYTES);
    const size_t address_bytes = family == 4 ? 8 : 32;
    if (end < l4_at)
        return;
    uint8_t *l4 = frame + l4_at, *addresses = l4 - address_bytes;
    struct transport transport = transport_of(frame + ETHER_HDR_LEN, family);
    if (transport.bytes && l4_at + transport.bytes <= end) {
        uint64_t sum =
            (uint64_t)load16(l4 + transport.checksum_at) + load32(l4 + transport.ports_at);
        if (family == 6 || !transport.ports_at) /* ICMP for IPv4 has no pseudo-header */
            sum = checksum_add_wide(sum, addresses, address_bytes);
        store16(l4 + transport.checksum_at, (uint32_t)(sum % 0xffff));
        store32(l4 + transport.ports_at, 0);
    }
    memset(addresses, 0, address_bytes);
    ip_clear_rewritable(frame, family);
}
