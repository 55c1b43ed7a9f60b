#include "neighbor.h"

#include <arpa/inet.h>
#include <netinet/icmp6.h>
#include <netinet/if_ether.h>
#include <netinet/ip6.h>
#include <stddef.h>

#include "common/memory.h"
#include "packet/checksum.h"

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

static size_t write_frame(const struct identity *identity, const uint8_t *to, const void *payload,
                          size_t bytes, uint8_t *frame)
{
    struct ether_header ethernet = {
        .ether_type = htons(identity->family == 4 ? ETHERTYPE_ARP : ETHERTYPE_IPV6)};
    memcpy(ethernet.ether_dhost, to, ETHER_ADDR_LEN);
    memcpy(ethernet.ether_shost, &identity->mac, ETHER_ADDR_LEN);
    memset(frame, 0, NEIGHBOR_REPLY_BYTES_MAX);
    memcpy(frame, &ethernet, sizeof ethernet);
    memcpy(frame + sizeof ethernet, payload, bytes);
    return ETHER_HDR_LEN + bytes < ETH_ZLEN ? ETH_ZLEN : ETHER_HDR_LEN + bytes;
}

/* Completes a message that has its addresses, type and target. */
static size_t write_nd(const struct identity *identity, const uint8_t *to, struct advertisement *nd,
                       uint8_t option, uint8_t *frame)
{
    nd->ip.ip6_plen = htons(sizeof *nd - sizeof nd->ip);
    nd->ip.ip6_hlim = 255;
    nd->option = (struct nd_opt_hdr){option, 1};
    nd->mac = identity->mac;
    const size_t addresses_at = offsetof(struct ip6_hdr, ip6_src);
    uint32_t sum = checksum_add((uint32_t)nd->ip.ip6_plen + htons(IPPROTO_ICMPV6),
                                (const uint8_t *)nd + addresses_at, sizeof *nd - addresses_at);
    nd->message.nd_na_cksum = (uint16_t)checksum_finish(sum);
    return write_frame(identity, to, nd, sizeof *nd, frame);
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
    return write_frame(identity, frame + ETHER_ADDR_LEN, &arp, sizeof arp, reply);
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
    nd.message.nd_na_hdr = (struct icmp6_hdr){.icmp6_type = ND_NEIGHBOR_ADVERT};
    nd.message.nd_na_flags_reserved =
        ND_NA_FLAG_ROUTER | ND_NA_FLAG_SOLICITED | ND_NA_FLAG_OVERRIDE;
    return write_nd(identity, frame + ETHER_ADDR_LEN, &nd, ND_OPT_TARGET_LINKADDR, reply);
}

size_t neighbor_reply(const struct identity *identity, const uint8_t *frame, size_t length,
                      uint8_t reply[NEIGHBOR_REPLY_BYTES_MAX])
{
    return (identity->family == 4 ? answer_arp : answer_nd)(identity, frame, length, reply);
}

static size_t ask_arp(const struct identity *identity, const struct prefix *target,
                      uint8_t *question)
{
    static const uint8_t everyone[] = {0xff, 0xff, 0xff, 0xff, 0xff, 0xff};
    struct ether_arp arp = {.ea_hdr = {htons(ARPHRD_ETHER), htons(ETHERTYPE_IP), ETHER_ADDR_LEN,
                                       sizeof arp.arp_spa, htons(ARPOP_REQUEST)}};
    memcpy(arp.arp_sha, &identity->mac, sizeof arp.arp_sha);
    memcpy(arp.arp_spa, identity->address.address, sizeof arp.arp_spa);
    memcpy(arp.arp_tpa, target->address, sizeof arp.arp_tpa);
    return write_frame(identity, everyone, &arp, sizeof arp, question);
}

/* It goes to the target's solicited-node group (RFC 4291, 2.7.1), which never leaves the link. */
static size_t ask_nd(const struct identity *identity, const struct prefix *target,
                     uint8_t *question)
{
    const uint8_t *low = target->address + 13;
    const uint8_t group[16] = {0xff, 0x02, [11] = 0x01, 0xff, low[0], low[1], low[2]};
    const uint8_t group_mac[] = {0x33, 0x33, 0xff, low[0], low[1], low[2]};
    struct advertisement nd = {.ip.ip6_flow = htonl(6U << 28)};
    nd.ip.ip6_nxt = IPPROTO_ICMPV6;
    memcpy(&nd.ip.ip6_src, identity->address.address, sizeof nd.ip.ip6_src);
    memcpy(&nd.ip.ip6_dst, group, sizeof group);
    nd.message.nd_na_type = ND_NEIGHBOR_SOLICIT;
    memcpy(&nd.message.nd_na_target, target->address, sizeof nd.message.nd_na_target);
    return write_nd(identity, group_mac, &nd, ND_OPT_SOURCE_LINKADDR, question);
}

size_t neighbor_question(const struct identity *identity, const struct prefix *target,
                         uint8_t question[NEIGHBOR_REPLY_BYTES_MAX])
{
    return (identity->family == 4 ? ask_arp : ask_nd)(identity, target, question);
}

static bool read_arp_answer(const struct prefix *target, const uint8_t *frame, size_t length,
                            struct ether_addr *mac)
{
    struct ether_arp arp;
    if (!read_arp(frame, length, &arp) || arp.arp_op != htons(ARPOP_REPLY) ||
        memcmp(arp.arp_spa, target->address, sizeof arp.arp_spa) != 0)
        return false;
    memcpy(mac, arp.arp_sha, sizeof *mac);
    return true;
}

/* A virtual router names another address in the option than the one that it sends from. */
static bool read_nd_answer(const struct prefix *target, const uint8_t *frame, size_t length,
                           struct ether_addr *mac)
{
    struct advertisement nd;
    if (!read_nd(frame, length, &nd) || nd.message.nd_na_type != ND_NEIGHBOR_ADVERT ||
        memcmp(&nd.message.nd_na_target, target->address, sizeof target->address) != 0)
        return false;
    bool has_option = read_payload(frame, length, ETHERTYPE_IPV6, &nd, sizeof nd) &&
                      nd.option.nd_opt_type == ND_OPT_TARGET_LINKADDR;
    memcpy(mac, has_option ? nd.mac.ether_addr_octet : frame + ETHER_ADDR_LEN, sizeof *mac);
    return true;
}

bool neighbor_read_answer(int family, const struct prefix *target, const uint8_t *frame,
                          size_t length, struct ether_addr *mac)
{
    return (family == 4 ? read_arp_answer : read_nd_answer)(target, frame, length, mac);
}

bool neighbor_parse_address(const char *text, int family, struct prefix *address)
{
    AUTO_FREE char *bare = format_text("%.*s", (int)strcspn(text, "/"), text);
    *address = (struct prefix){.length = (uint8_t)family_bits(family)};
    return inet_pton(socket_family(family), bare, address->address) == 1 ||
           fail("'%s' is not an IPv%d address", text, family);
}
