#include "ptp.h"

#include <netinet/in.h>
#include <netinet/udp.h>

#include "common/memory.h"
#include "packet/checksum.h"
#include "packet/template.h"

enum { PTP_VERSION = 2, PTP_EVENT_PORT = 319 };

static void write_sync(uint8_t *message, uint16_t number)
{
    message[1] = PTP_VERSION;
    store16(message + 2, htons(PTP_SYNC_BYTES));
    memcpy(message + PTP_IDENTITY_AT, PROBE_IDENTITY, sizeof PROBE_IDENTITY - 1);
    store16(message + PTP_SEQUENCE_AT, htons(number));
}

/* Returns the packet's length. The addresses end the IP header in both families. */
static size_t write_packet(const struct ptp_route *route, uint16_t number, uint8_t *packet)
{
    const size_t address_bytes = family_bits(route->family) / 8;
    const size_t udp_bytes = sizeof(struct udphdr) + PTP_SYNC_BYTES;
    const size_t ip_bytes = route->family == 4 ? IPV4_HEADER_BYTES : IPV6_HEADER_BYTES;
    uint8_t *udp =
        packet + ip_header_write(packet, route->family, IPPROTO_UDP, ip_bytes + udp_bytes);
    uint8_t *addresses = udp - 2 * address_bytes;
    memcpy(mempcpy(addresses, route->source.address, address_bytes), route->destination.address,
           address_bytes);
    if (route->family == 4)
        store16(packet + IPV4_CHECKSUM_AT - ETHER_HDR_LEN,
                checksum_finish(checksum_add(0, packet, ip_bytes)));
    struct udphdr header = {.source = htons(PTP_EVENT_PORT),
                            .dest = htons(PTP_EVENT_PORT),
                            .len = htons((uint16_t)udp_bytes)};
    write_sync(mempcpy(udp, &header, sizeof header), number);
    uint32_t sum = checksum_add((uint32_t)header.len + htons(IPPROTO_UDP), addresses,
                                2 * address_bytes + udp_bytes);
    store16(udp + offsetof(struct udphdr, check), checksum_finish(sum) ?: 0xffff);
    return ip_bytes + udp_bytes;
}

size_t ptp_write(const struct ptp_route *route, uint16_t number, uint8_t frame[PTP_FRAME_BYTES_MAX])
{
    memset(frame, 0, PTP_FRAME_BYTES_MAX);
    uint8_t *type = mempcpy(mempcpy(frame, &route->destination_mac, ETHER_ADDR_LEN),
                            &route->source_mac, ETHER_ADDR_LEN);
    store16(type, htons(!route->family ? ETH_P_1588 : route->family == 4 ? ETH_P_IP : ETH_P_IPV6));
    if (route->family)
        return ETHER_HDR_LEN + write_packet(route, number, frame + ETHER_HDR_LEN);
    write_sync(frame + ETHER_HDR_LEN, number);
    return ETH_ZLEN;
}

bool ptp_recognize(const uint8_t *frame, size_t length, uint16_t *number)
{
    static const size_t starts[] = {PTP_IN_ETHERNET_AT, PTP_IN_IPV4_AT, PTP_IN_IPV6_AT};
    for (size_t i = 0; i < COUNT_OF(starts) && starts[i] + PTP_SYNC_BYTES <= length; i++)
        if (load64(frame + starts[i] + PTP_IDENTITY_AT) ==
            load64((const uint8_t *)PROBE_IDENTITY)) {
            *number = (uint16_t)load_be16(frame + starts[i] + PTP_SEQUENCE_AT);
            return true;
        }
    return false;
}
