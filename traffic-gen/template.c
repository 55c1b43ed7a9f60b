#include "template.h"

#include <arpa/inet.h>
#include <netinet/ip.h>
#include <netinet/ip6.h>
#include <netinet/udp.h>
#include <stddef.h>

#include "checksum.h"
#include "common/fail.h"

enum {
    HOP_LIMIT = 64,
    SIGNATURE_BYTES = 12,
    SOURCE_PORT = 0xc020, /* both as in RFC 2544, appendix C.2.6.4 */
    ECHO_PORT = 7,
};

static void let_vary(struct frame_template *frame, size_t at, size_t bytes)
{
    memset(frame->constant + at, 0, bytes);
}

/* These two return the offset of what follows their header. */
static size_t put_ipv4(struct frame_template *frame, uint8_t protocol)
{
    struct iphdr header = {
        .version = 4,
        .ihl = sizeof header / 4,
        .tot_len = htons(frame->length - ETHER_HDR_LEN),
        .frag_off = htons(IP_DF),
        .ttl = HOP_LIMIT,
        .protocol = protocol,
    };
    memcpy(frame->bytes + ETHER_HDR_LEN, &header, sizeof header);
    frame->ip_sum = checksum_add(0, &header, sizeof header);
    frame->source_at = ETHER_HDR_LEN + offsetof(struct iphdr, saddr);
    let_vary(frame, IPV4_TTL_AT, 1);
    let_vary(frame, IPV4_CHECKSUM_AT, 2);
    let_vary(frame, frame->source_at, 2 * sizeof(struct in_addr));
    return ETHER_HDR_LEN + sizeof header;
}

static size_t put_ipv6(struct frame_template *frame, uint8_t protocol)
{
    struct ip6_hdr header = {0};
    header.ip6_vfc = 6 << 4;
    header.ip6_plen = htons(frame->length - ETHER_HDR_LEN - sizeof header);
    header.ip6_nxt = protocol;
    header.ip6_hlim = HOP_LIMIT;
    memcpy(frame->bytes + ETHER_HDR_LEN, &header, sizeof header);
    frame->source_at = ETHER_HDR_LEN + offsetof(struct ip6_hdr, ip6_src);
    let_vary(frame, ETHER_HDR_LEN + offsetof(struct ip6_hdr, ip6_hlim), 1);
    let_vary(frame, frame->source_at, 2 * sizeof(struct in6_addr));
    return ETHER_HDR_LEN + sizeof header;
}

static bool put_udp(struct frame_template *frame, size_t at)
{
    struct udphdr header = {0};
    size_t signature_at = at + sizeof header, filler_at = signature_at + SIGNATURE_BYTES;
    if (filler_at > frame->length)
        return fail("a frame needs %zu bytes to hold its signature", filler_at + FCS_BYTES);
    header.source = htons(SOURCE_PORT);
    header.dest = htons(ECHO_PORT);
    header.len = htons((uint16_t)(frame->length - at));
    memcpy(frame->bytes + at, &header, sizeof header);
    frame->l4_checksum_at = (uint16_t)(at + offsetof(struct udphdr, check));
    frame->number_at = (uint16_t)signature_at;
    frame->seal_at = (uint16_t)(signature_at + 8);
    let_vary(frame, frame->l4_checksum_at, 2);
    let_vary(frame, signature_at, SIGNATURE_BYTES);
    for (size_t i = filler_at; i < frame->length; i++)
        frame->bytes[i] = (uint8_t)(i - signature_at);
    uint32_t pseudo_header = (uint32_t)htons(IPPROTO_UDP) + header.len;
    frame->l4_sum = checksum_add(pseudo_header, frame->bytes + at, (frame->length - at + 1) & ~1UL);
    return true;
}

bool template_build(struct frame_template *frame, const struct template_options *options)
{
    if (options->frame_bytes < ETHER_MIN_LEN || options->frame_bytes > FRAME_BYTES_MAX)
        return fail("no frame has %u bytes", options->frame_bytes);
    *frame = (struct frame_template){.family = options->family,
                                     .length = (uint16_t)(options->frame_bytes - FCS_BYTES)};
    memset(frame->constant, 0xff, frame->length < HEAD_BYTES ? frame->length : HEAD_BYTES);

    struct ether_header ethernet = {.ether_type =
                                        htons(frame->family == 4 ? ETHERTYPE_IP : ETHERTYPE_IPV6)};
    memcpy(ethernet.ether_dhost, &options->destination_mac, ETHER_ADDR_LEN);
    memcpy(ethernet.ether_shost, &options->source_mac, ETHER_ADDR_LEN);
    memcpy(frame->bytes, &ethernet, sizeof ethernet);
    let_vary(frame, 0, 2 * ETHER_ADDR_LEN);

    return put_udp(frame, (frame->family == 4 ? put_ipv4 : put_ipv6)(frame, IPPROTO_UDP));
}
