#include "template.h"

#include <arpa/inet.h>
#include <netinet/icmp6.h>
#include <netinet/ip.h>
#include <netinet/ip6.h>
#include <netinet/ip_icmp.h>
#include <netinet/tcp.h>
#include <netinet/udp.h>
#include <stddef.h>
#include <sys/param.h>

#include "checksum.h"
#include "columns.h"
#include "common/fail.h"

enum { SERVER_ISN = 1000 };

static void let_vary(struct frame_template *frame, size_t at, size_t bytes)
{
    memset(frame->constant + at, 0, bytes);
}

size_t ip_header_write(uint8_t *out, int family, uint8_t protocol, size_t bytes)
{
    if (family == 4) {
        struct iphdr header = {
            .version = 4,
            .ihl = sizeof header / 4,
            .tot_len = htons((uint16_t)bytes),
            .frag_off = htons(IP_DF),
            .ttl = HOP_LIMIT,
            .protocol = protocol,
        };
        memcpy(out, &header, sizeof header);
        return sizeof header;
    }
    struct ip6_hdr header = {0};
    header.ip6_vfc = 6 << 4;
    header.ip6_plen = htons((uint16_t)(bytes - sizeof header));
    header.ip6_nxt = protocol;
    header.ip6_hlim = HOP_LIMIT;
    memcpy(out, &header, sizeof header);
    return sizeof header;
}

void ip_clear_rewritable(uint8_t *frame, int family)
{
    static const uint8_t kept4[] = {0xff, 0, 0xff, 0xff, 0, 0, 0xbf, 0xff, 0, 0xff, 0, 0};
    static const uint8_t kept6[] = {0xf0, 0, 0, 0, 0xff, 0xff, 0xff, 0};
    for (size_t i = 0; i < (family == 4 ? sizeof kept4 : sizeof kept6); i++)
        frame[ETHER_HDR_LEN + i] &= family == 4 ? kept4[i] : kept6[i];
}

/* Each of these returns the offset of what follows it. */
static size_t put_ip(struct frame_template *frame, uint8_t protocol)
{
    const bool ipv4 = frame->family == 4;
    const size_t pair_bytes = 2 * (ipv4 ? sizeof(struct in_addr) : sizeof(struct in6_addr));
    size_t end = ETHER_HDR_LEN + ip_header_write(frame->bytes + ETHER_HDR_LEN, frame->family,
                                                 protocol, frame->length - ETHER_HDR_LEN);
    frame->source_at = (uint16_t)(end - pair_bytes);
    frame->ip_length_at = ETHER_HDR_LEN + (ipv4 ? offsetof(struct iphdr, tot_len)
                                                : offsetof(struct ip6_hdr, ip6_plen));
    let_vary(frame, ipv4 ? IPV4_TTL_AT : IPV6_HOP_LIMIT_AT, 1);
    let_vary(frame, IPV4_CHECKSUM_AT, ipv4 ? 2 : 0);
    let_vary(frame, frame->source_at, pair_bytes);
    return end;
}

static size_t put_signature(struct frame_template *frame, size_t at)
{
    frame->number_at = (uint16_t)at;
    frame->check_at = (uint16_t)(at + 8);
    return at + 12;
}

static size_t put_udp(struct frame_template *frame, size_t at)
{
    struct udphdr header = {0};
    header.len = htons((uint16_t)(frame->length - at));
    memcpy(frame->bytes + at, &header, sizeof header);
    frame->ports_at = (uint16_t)at;
    frame->l4_length_at = (uint16_t)(at + offsetof(struct udphdr, len));
    frame->l4_checksum_at = (uint16_t)(at + offsetof(struct udphdr, check));
    frame->zero_checksum = 0xffff; /* 0 would mean "none" */
    return put_signature(frame, at + sizeof header);
}

static size_t put_tcp(struct frame_template *frame, size_t at, uint8_t flags, uint32_t sequence,
                      uint32_t acknowledged)
{
    struct tcphdr header = {0};
    header.seq = htonl(sequence);
    header.ack_seq = htonl(acknowledged);
    header.doff = sizeof header / 4;
    header.th_flags = flags;
    header.window = UINT16_MAX;
    memcpy(frame->bytes + at, &header, sizeof header);
    frame->ports_at = (uint16_t)at;
    frame->l4_checksum_at = (uint16_t)(at + offsetof(struct tcphdr, check));
    return at + sizeof header;
}

/* A 64-byte frame has 6 bytes after this header, so the sequence and acknowledgement numbers carry
 * two words of the signature. */
static size_t put_tcp_syn(struct frame_template *frame, size_t at)
{
    frame->number_at = (uint16_t)(at + offsetof(struct tcphdr, seq));
    frame->check_at = (uint16_t)put_tcp(frame, at, TH_SYN, 0, 0);
    return frame->check_at + 4U;
}

/* The rest of a handshake acknowledges the SYNs, and none of the payload that came with them. */
static size_t put_tcp_syn_ack(struct frame_template *frame, size_t at)
{
    frame->after_syn_at = (uint16_t)(at + offsetof(struct tcphdr, ack_seq));
    return put_signature(frame, put_tcp(frame, at, TH_SYN | TH_ACK, SERVER_ISN, 0));
}

static size_t put_tcp_client_ack(struct frame_template *frame, size_t at)
{
    frame->after_syn_at = (uint16_t)(at + offsetof(struct tcphdr, seq));
    return put_signature(frame, put_tcp(frame, at, TH_ACK, 0, SERVER_ISN + 1));
}

static size_t put_tcp_server_ack(struct frame_template *frame, size_t at)
{
    frame->after_syn_at = (uint16_t)(at + offsetof(struct tcphdr, ack_seq));
    return put_signature(frame, put_tcp(frame, at, TH_ACK, SERVER_ISN + 1, 0));
}

/* The echo's identifier and sequence number stand in for the ports. */
static size_t put_echo_request(struct frame_template *frame, size_t at)
{
    frame->bytes[at] = frame->family == 4 ? ICMP_ECHO : ICMP6_ECHO_REQUEST;
    frame->has_ports = false;
    frame->ports_at = (uint16_t)(at + offsetof(struct icmphdr, un));
    frame->l4_checksum_at = (uint16_t)(at + offsetof(struct icmphdr, checksum));
    frame->address_weight = frame->family == 4 ? 0 : UINT32_MAX;
    return put_signature(frame, at + sizeof(struct icmphdr));
}

static size_t put_echo_reply(struct frame_template *frame, size_t at)
{
    size_t end = put_echo_request(frame, at);
    frame->bytes[at] = frame->family == 4 ? ICMP_ECHOREPLY : ICMP6_ECHO_REPLY;
    return end;
}

static const struct {
    uint8_t number4, number6;
    size_t (*put)(struct frame_template *frame, size_t at);
} protocols[PROTOCOL_COUNT] = {
    [PROTOCOL_UDP] = {IPPROTO_UDP, IPPROTO_UDP, put_udp},
    [PROTOCOL_TCP_SYN] = {IPPROTO_TCP, IPPROTO_TCP, put_tcp_syn},
    [PROTOCOL_ICMP] = {IPPROTO_ICMP, IPPROTO_ICMPV6, put_echo_request},
    [PROTOCOL_ICMP_REPLY] = {IPPROTO_ICMP, IPPROTO_ICMPV6, put_echo_reply},
    [PROTOCOL_TCP_SYN_ACK] = {IPPROTO_TCP, IPPROTO_TCP, put_tcp_syn_ack},
    [PROTOCOL_TCP_CLIENT_ACK] = {IPPROTO_TCP, IPPROTO_TCP, put_tcp_client_ack},
    [PROTOCOL_TCP_SERVER_ACK] = {IPPROTO_TCP, IPPROTO_TCP, put_tcp_server_ack},
};

static void put_ethernet(struct frame_template *frame, const struct template_options *options)
{
    struct ether_header header = {.ether_type =
                                      htons(frame->family == 4 ? ETHERTYPE_IP : ETHERTYPE_IPV6)};
    memcpy(header.ether_dhost, &options->destination_mac, ETHER_ADDR_LEN);
    memcpy(header.ether_shost, &options->source_mac, ETHER_ADDR_LEN);
    memcpy(frame->bytes, &header, sizeof header);
    let_vary(frame, 0, 2 * ETHER_ADDR_LEN);
}

static struct frame_size size_of(const struct frame_template *frame, size_t l4_at, uint8_t protocol)
{
    size_t l4_bytes = frame->length - l4_at;
    uint32_t pseudo_header = (uint32_t)htons(protocol) + htons((uint16_t)l4_bytes);
    struct frame_size size = {
        .length = frame->length,
        .ip_length = (uint16_t)load16(frame->bytes + frame->ip_length_at),
        .length_word = template_word(frame, word_of(frame->ip_length_at)),
        .checksum_word = template_word(frame, word_of(frame->l4_checksum_at)),
        .ip_sum = checksum_add(0, frame->bytes + ETHER_HDR_LEN, l4_at - ETHER_HDR_LEN),
        .l4_sum = checksum_add(pseudo_header & frame->address_weight, frame->bytes + l4_at,
                               (l4_bytes + 1) & ~1UL),
    };
    return size;
}

static struct frame_size lay_out(struct frame_template *frame,
                                 const struct template_options *options, uint64_t frame_bytes)
{
    *frame = (struct frame_template){.family = options->family,
                                     .length = (uint16_t)(frame_bytes - FCS_BYTES),
                                     .ports_vary =
                                         options->shape.flows || ports_pairs(&options->ports) > 1,
                                     .has_ports = true,
                                     .address_weight = UINT32_MAX};
    memset(frame->constant, 0xff, frame->length < HEAD_BYTES ? frame->length : HEAD_BYTES);
    put_ethernet(frame, options);
    int kind = options->shape.protocol;
    uint8_t protocol = frame->family == 4 ? protocols[kind].number4 : protocols[kind].number6;
    size_t l4_at = put_ip(frame, protocol);
    frame->l4_length_at = frame->ip_length_at;
    for (size_t at = protocols[kind].put(frame, l4_at); at < frame->length; at++)
        frame->bytes[at] = (uint8_t)at;
    let_vary(frame, frame->l4_checksum_at, 2);
    let_vary(frame, frame->number_at, 8);
    let_vary(frame, frame->check_at, 4);
    let_vary(frame, frame->ports_at, 4);
    let_vary(frame, frame->after_syn_at, frame->after_syn_at ? 4 : 0);
    if (!frame->ports_vary)
        store32(frame->bytes + frame->ports_at,
                htonl(options->ports.source.first << 16 | options->ports.destination.first));
    return size_of(frame, l4_at, protocol);
}

static uint32_t word_bits(size_t at, size_t words)
{
    return ((1U << words) - 1) << word_of(at);
}

/* Covers the words that vary with few groups, of which none reaches past the signature. */
static void choose_groups(struct frame_template *frame)
{
    const bool ipv4 = frame->family == 4;
    const uint32_t varying =
        word_bits(frame->source_at, ipv4 ? 2 : 8) | word_bits(IPV4_CHECKSUM_AT, ipv4) |
        word_bits(frame->ip_length_at, frame->mixed) | word_bits(frame->l4_checksum_at, 1) |
        word_bits(frame->ports_at, frame->ports_vary) | word_bits(frame->number_at, 2) |
        word_bits(frame->check_at, 1) |
        (frame->after_syn_at ? word_bits(frame->after_syn_at, 1) : 0);
    uint32_t covered = 0;
    while (varying & ~covered) {
        size_t word = MIN((size_t)__builtin_ctz(varying & ~covered),
                          word_of(frame->check_at) + 1 - GROUP_WORDS);
        frame->groups |= 1U << word;
        covered |= ((1U << GROUP_WORDS) - 1) << word;
    }
    frame->grouped_constants = covered & ~varying;
}

bool template_build(struct frame_template *frame, const struct template_options *options)
{
    const struct shape *shape = &options->shape;
    unsigned least = shape_least_bytes(shape->protocol, options->family);
    if (shape->protocol < 0 || shape->protocol >= PROTOCOL_COUNT || shape->frame_bytes < least ||
        shape->frame_bytes > FRAME_BYTES_MAX)
        return fail("no such frame has %u bytes", (unsigned)shape->frame_bytes);
    const uint64_t mix[MIX_SIZES] = {least, IMIX_MIDDLE_BYTES, IMIX_LARGEST_BYTES};
    struct frame_size sizes[MIX_SIZES] = {0};
    for (size_t i = 0; i < (shape->mixed ? MIX_SIZES : 1); i++)
        sizes[i] = lay_out(frame, options, shape->mixed ? mix[i] : shape->frame_bytes);
    memcpy(frame->sizes, sizes, sizeof sizes);
    frame->mixed = shape->mixed;
    if (frame->mixed) { /* past the smallest frame's end, the bytes are compared without the mask */
        let_vary(frame, frame->ip_length_at, 2);
        let_vary(frame, frame->l4_length_at, 2);
        let_vary(frame, sizes[0].length, HEAD_BYTES - sizes[0].length);
    }
    memcpy(frame->protected, frame->constant, sizeof frame->protected);
    ip_clear_rewritable(frame->protected, frame->family);
    choose_groups(frame);
    return true;
}
