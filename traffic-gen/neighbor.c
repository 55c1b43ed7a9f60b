#include "neighbor.h"

#include <arpa/inet.h>
#include <netinet/icmp6.h>
#include <netinet/if_ether.h>
#include <netinet/ip6.h>
#include <stddef.h>

#include "checksum.h"

/* What follows the Ethernet header. A solicitation starts in the same way. */
struct advertisement {
    struct ip6_hdr ip;
    struct nd_neighbor_advert message;
    struct nd_opt_hdr option;
    struct ether_addr mac;
};

/* Copies `bytes` from behind the Ethernet header, if the frame has that type and is long enough. */
static bool read_payload(const uint8_t *frame, size_t length, uint16_t type, void *payload,
                         size_t bytes)
{
    struct ether_header ethernet;
    if (length < sizeof ethernet + bytes)
        return false;
    memcpy(&ethernet, frame, sizeof ethernet);
    memcpy(payload, frame + sizeof ethernet, bytes);
    return ethernet.ether_type == htons(type);
}

static bool read_arp(const uint8_t *frame, size_t length, struct ether_arp *arp)
{
    return read_payload(frame, length, ETHERTYPE_ARP, arp, sizeof *arp);
}

static bool read_nd(const uint8_t *frame, size_t length, struct advertisement *nd)
{
    return read_payload(frame, length, ETHERTYPE_IPV6, nd,
                        offsetof(struct advertisement, option)) &&
           nd->ip.ip6_nxt == IPPROTO_ICMPV6 &&
           (nd->message.nd_na_type == ND_NEIGHBOR_SOLICIT ||
            nd->message.nd_na_type == ND_NEIGHBOR_ADVERT);
}

bool neighbor_is_discovery(const uint8_t *frame, size_t length)
{
    struct ether_arp arp;
    struct advertisement nd;
    return read_arp(frame, length, &arp) || read_nd(frame, length, &nd);
}

static size_t write_reply(const struct identity *identity, const uint8_t *request,
                          const void *payload, size_t bytes, uint8_t *reply)
{
    memset(reply, 0, NEIGHBOR_REPLY_BYTES_MAX);
    memcpy(reply, request, ETHER_HDR_LEN);
    memcpy(reply, request + ETHER_ADDR_LEN, ETHER_ADDR_LEN);
    memcpy(reply + ETHER_ADDR_LEN, &identity->mac, ETHER_ADDR_LEN);
    memcpy(reply + ETHER_HDR_LEN, payload, bytes);
    return ETHER_HDR_LEN + bytes < ETH_ZLEN ? ETH_ZLEN : ETHER_HDR_LEN + bytes;
}

static bool is_ours(const struct identity *identity, const void *target)
{
    struct prefix asked = {.length = (uint8_t)family_bits(identity->family)};
    memcpy(asked.address, target, asked.length / 8);
    return prefix_contains(&identity->address, &asked) ||
           (identity->more_hosts.length && prefix_contains(&identity->more_hosts, &asked));
}

static size_t answer_arp(const struct identity *identity, const uint8_t *frame, size_t length,
                         uint8_t *reply)
{
    struct ether_arp arp;
    if (!read_arp(frame, length, &arp) || arp.arp_op != htons(ARPOP_REQUEST) ||
        !is_ours(identity, arp.arp_tpa))
        return 0;
    struct ether_arp request = arp;
    arp.arp_op = htons(ARPOP_REPLY);
    memcpy(arp.arp_tha, arp.arp_sha, sizeof arp.arp_tha);
    memcpy(arp.arp_tpa, arp.arp_spa, sizeof arp.arp_tpa);
    memcpy(arp.arp_sha, &identity->mac, sizeof arp.arp_sha);
    memcpy(arp.arp_spa, request.arp_tpa, sizeof arp.arp_spa);
    return write_reply(identity, frame, &arp, sizeof arp, reply);
}

static size_t answer_nd(const struct identity *identity, const uint8_t *frame, size_t length,
                        uint8_t *reply)
{
    struct advertisement nd;
    if (!read_nd(frame, length, &nd) || nd.message.nd_na_type != ND_NEIGHBOR_SOLICIT ||
        IN6_IS_ADDR_UNSPECIFIED(&nd.ip.ip6_src) || !is_ours(identity, &nd.message.nd_na_target))
        return 0;
    nd.ip.ip6_dst = nd.ip.ip6_src;
    nd.ip.ip6_src = nd.message.nd_na_target;
    nd.ip.ip6_plen = htons(sizeof nd - sizeof nd.ip);
    nd.ip.ip6_hlim = 255;
    nd.message.nd_na_hdr = (struct icmp6_hdr){.icmp6_type = ND_NEIGHBOR_ADVERT};
    nd.message.nd_na_flags_reserved =
        ND_NA_FLAG_ROUTER | ND_NA_FLAG_SOLICITED | ND_NA_FLAG_OVERRIDE;
    nd.option = (struct nd_opt_hdr){ND_OPT_TARGET_LINKADDR, 1};
    nd.mac = identity->mac;
    const size_t addresses_at = offsetof(struct ip6_hdr, ip6_src);
    uint32_t sum = checksum_add((uint32_t)nd.ip.ip6_plen + htons(IPPROTO_ICMPV6),
                                (const uint8_t *)&nd + addresses_at, sizeof nd - addresses_at);
    nd.message.nd_na_cksum = (uint16_t)checksum_finish(sum);
    return write_reply(identity, frame, &nd, sizeof nd, reply);
}

size_t neighbor_reply(const struct identity *identity, const uint8_t *frame, size_t length,
                      uint8_t reply[NEIGHBOR_REPLY_BYTES_MAX])
{
    return (identity->family == 4 ? answer_arp : answer_nd)(identity, frame, length, reply);
}
