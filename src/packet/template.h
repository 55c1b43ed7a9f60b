/* A stream's frame: the bytes that never change, and the offsets of those that do. */
#pragma once

#include <net/ethernet.h>

#include "bytes.h"
#include "ports.h"

enum { FCS_BYTES = 4, FRAME_BYTES_MAX = 9018, HEAD_BYTES = 128, HEAD_WORDS = 20, MIX_SIZES = 3 };
enum { IPV4_TTL_AT = 22, IPV4_CHECKSUM_AT = 24, IPV6_HOP_LIMIT_AT = 21 };
enum { IPV4_HEADER_BYTES = 20, IPV6_HEADER_BYTES = 40, HOP_LIMIT = 64 };

struct template_options {
    int family;
    struct shape shape;
    struct port_sampler ports;
    struct ether_addr source_mac, destination_mac;
};

/* What depends on a frame's size. */
struct frame_size {
    uint16_t length;                     /* without the FCS, which the port adds */
    uint16_t ip_length;                  /* as the header has it */
    uint32_t length_word, checksum_word; /* the words that hold that, and the L4 checksum as 0 */
    uint32_t ip_sum, l4_sum;             /* of the constant bytes */
};

struct frame_template {
    int family;
    bool mixed, ports_vary;
    bool has_ports;  /* and not an echo's identifier and sequence number in their place */
    uint16_t length; /* of the largest frame, which is the one in `bytes` */
    struct frame_size sizes[MIX_SIZES]; /* only the first, unless it is mixed */
    /* Offsets. The destination follows the source, and the signature's time follows its number. */
    uint16_t source_at, number_at, check_at, l4_checksum_at, ports_at;
    uint16_t ip_length_at, l4_length_at; /* the same, where the protocol has no length of its own */
    uint16_t after_syn_at;               /* of the number that follows the SYN's own, or 0 */
    uint32_t address_weight; /* all ones if the L4 checksum covers the addresses, or 0 */
    uint32_t zero_checksum;  /* how the protocol writes a checksum that comes to 0 */
    /* A bit for each of the packet's words: those that start a group that is written for every
     * frame, and those in such a group that never change. */
    uint32_t groups, grouped_constants;
    uint8_t bytes[FRAME_BYTES_MAX + 1];
    /* 0xff over each of the first bytes that an intact frame has as they are in `bytes`, and over
     * those bits of them that not even a rewritten one may change. */
    uint8_t constant[HEAD_BYTES], protected[HEAD_BYTES];
};

/* The word of the packet that holds the frame's byte `at`, and that byte's place in it. */
static inline size_t word_of(size_t at)
{
    return (at - ETHER_HDR_LEN) / 4;
}

static inline uint32_t shift_of(size_t at)
{
    return (at - ETHER_HDR_LEN) % 4 * 8;
}

static inline uint32_t template_word(const struct frame_template *frame, size_t word)
{
    return load32(frame->bytes + ETHER_HDR_LEN + 4 * word);
}

/* Writes the header of a packet of `bytes` in all, with zeros for the addresses and the checksum,
 * and returns its length. */
size_t ip_header_write(uint8_t *out, int family, uint8_t protocol, size_t bytes);

/* Clears the bits of a frame's IP header, up to the addresses, that a router may rewrite. */
void ip_clear_rewritable(uint8_t *frame, int family);

static inline uint32_t ports_of_reply(const struct frame_template *frame, uint32_t ports)
{
    return frame->has_ports ? ports << 16 | ports >> 16 : ports;
}

bool template_build(struct frame_template *frame, const struct template_options *options);

/* Which size frame `number` of a mix has: each twelve frames hold 7, 4 and 1, spread evenly. */
static inline uint32_t mix_index(uint32_t number)
{
    return 0x412104U >> 2 * (number % 12) & 3;
}

static inline const struct frame_size *template_size(const struct frame_template *frame,
                                                     uint32_t number)
{
    return &frame->sizes[frame->mixed ? mix_index(number) : 0];
}
