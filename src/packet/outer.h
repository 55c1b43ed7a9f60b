/* Puts a stream's packets into tags and a tunnel. The headers for these lie in its buffers beside
 * the template, which is stamped as ever, `shift` bytes further on. */
#pragma once

#include "encapsulation.h"
#include "template.h"

struct outer_headers {
    uint16_t shift;
    uint16_t udp_at; /* of a tunnel's UDP header, or 0 */
    /* All that comes before the packet, for each of the template's sizes. */
    uint8_t bytes[MIX_SIZES][ETHER_HDR_LEN + ENCAPSULATION_BYTES_MAX];
};

void outer_build(struct outer_headers *outer, const struct encapsulation *encapsulation,
                 const struct frame_template *frame);

/* Writes what a buffer starts with, and returns its length. */
uint16_t outer_fill(const struct outer_headers *outer, const struct frame_template *frame,
                    uint8_t *out);

/* Completes frames `first` and on, once they are stamped. The arguments are stamp_frames()'s. */
void outer_finish(const struct outer_headers *outer, const struct frame_template *frame,
                  uint32_t first, void *const *buffers, size_t offset, size_t count);
