/* A stream's frame: the bytes that never change, and the offsets of those that do. */
#pragma once

#include <net/ethernet.h>
#include <stdbool.h>
#include <stdint.h>

enum { FCS_BYTES = 4, FRAME_BYTES_MAX = 9018, HEAD_BYTES = 128 };

struct template_options {
    int family;
    unsigned frame_bytes; /* with the FCS */
    struct ether_addr source_mac, destination_mac;
};

struct frame_template {
    int family;
    uint16_t length; /* without the FCS, which the port adds */
    /* Offsets. The destination follows the source, and the signature's time follows its number. */
    uint16_t source_at, number_at, seal_at, l4_checksum_at;
    uint32_t ip_sum, l4_sum; /* of the constant bytes */
    uint8_t bytes[FRAME_BYTES_MAX + 1];
    /* 0xff over each of the first bytes that must come back as it is in `bytes`. */
    uint8_t constant[HEAD_BYTES];
};

enum { IPV4_TTL_AT = 22, IPV4_CHECKSUM_AT = 24 };

bool template_build(struct frame_template *frame, const struct template_options *options);
