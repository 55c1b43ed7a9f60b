/* Checks the frames that come back against those that were sent. */
#include "fields.h"
#include "stamp.h"

/* The masks cover this much of a packet, which every buffer has room for. */
ALWAYS_INLINE size_t head_end(const struct variant variant)
{
    return ETHER_HDR_LEN + (variant.words == 4 ? 72 : variant.plain ? 48 : 56);
}

ALWAYS_INLINE bool head_matches(const struct frame_template *frame, const uint8_t *mask,
                                const uint8_t *data, const struct variant variant)
{
    uint64_t differences = 0;
#pragma GCC unroll 9
    for (size_t at = ETHER_HDR_LEN; at < head_end(variant); at += 8)
        differences |= (load64(data + at) ^ load64(frame->bytes + at)) & load64(mask + at);
    return !differences;
}

/* All that no router has a reason to touch, and that the masks leave out. */
ALWAYS_INLINE bool rest_matches(const struct frame_template *frame, uint32_t number,
                                const uint8_t *data, const struct variant variant)
{
    const struct frame_size *size = variant.plain ? frame->sizes : template_size(frame, number);
    if (!variant.plain &&
        (load16(data + frame->ip_length_at) != size->ip_length ||
         load16(data + frame->l4_length_at) != size->l4_length ||
         (frame->after_syn_at && load32(data + frame->after_syn_at) != after_syn(number))))
        return false;
    size_t least = frame->sizes[0].length,
           done = least < head_end(variant) ? least : head_end(variant);
    return size->length <= done || !memcmp(data + done, frame->bytes + done, size->length - done);
}

/* RFC 1624: the checksum must have moved by as much as the addresses and ports have. */
ALWAYS_INLINE bool l4_checksum_follows(const struct frame_template *frame, const uint8_t *data,
                                       const struct fields *fields, size_t i, uint32_t ports,
                                       const size_t words)
{
    const uint32_t checksum = load16(data + frame->l4_checksum_at);
    uint64_t addresses = checksum_add_wide(0, data + frame->source_at, 8 * words);
    for (size_t word = 0; word < words; word++)
        addresses += (uint64_t)(uint32_t)~fields->source.words[word][i] +
                     (uint32_t)~fields->destination.words[word][i];
    return (checksum || !frame->zero_checksum) &&
           checksum_holds((frame->address_weight ? addresses : 0) + load32(data + frame->ports_at) +
                          (uint32_t)~ports + checksum + (uint32_t)~fields->l4_checksums[i]);
}

ALWAYS_INLINE enum outcome judge(const struct frame_template *frame, const uint8_t *data,
                                 const struct fields *fields, size_t i,
                                 const struct variant variant)
{
    const size_t words = variant.words;
    const uint32_t ports =
        variant.plain ? load32(frame->bytes + frame->ports_at) : fields->ports[i];
    uint32_t moved = load32(data + frame->ports_at) ^ ports;
    for (size_t word = 0; word < words; word++)
        moved |= (load32(data + frame->source_at + 4 * word) ^ fields->source.words[word][i]) |
                 (load32(data + frame->source_at + 4 * (words + word)) ^
                  fields->destination.words[word][i]);
    if (words == 1 &&
        !checksum_holds(checksum_add_wide(0, data + ETHER_HDR_LEN, IPV4_HEADER_BYTES)))
        return OUTCOME_CORRUPTED;
    if (moved)
        return head_matches(frame, frame->protected, data, variant) &&
                       l4_checksum_follows(frame, data, fields, i, ports, words)
                   ? OUTCOME_TRANSLATED
                   : OUTCOME_CORRUPTED;
    if (load16(data + frame->l4_checksum_at) != fields->l4_checksums[i])
        return OUTCOME_CORRUPTED;
    return head_matches(frame, frame->constant, data, variant)    ? OUTCOME_INTACT
           : head_matches(frame, frame->protected, data, variant) ? OUTCOME_REWRITTEN
                                                                  : OUTCOME_CORRUPTED;
}

ALWAYS_INLINE void verify(const struct stamper *stamper, const struct signatures *signatures,
                          const uint8_t *const *frames, size_t count, uint8_t *restrict outcomes,
                          const struct variant variant)
{
    const struct frame_template *frame = &stamper->frame;
    struct fields fields;
    draw_headers(stamper, signatures->numbers, count, NULL, &fields, variant);
    sum_fields(stamper, signatures, count, &fields, variant);
    for (size_t i = 0; i < count; i++)
        outcomes[i] = rest_matches(frame, signatures->numbers[i], frames[i], variant)
                          ? judge(frame, frames[i], &fields, i, variant)
                          : OUTCOME_CORRUPTED;
}

FOR_EACH_CPU void stamp_verify(const struct stamper *stamper, const struct signatures *signatures,
                               const uint8_t *const *frames, size_t count, uint8_t *outcomes)
{
    CALL_FOR_VARIANT(verify, stamper, signatures, frames, count, outcomes);
}
