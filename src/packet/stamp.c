/* Writes the fields that change into buffers that hold the template. */
#include "stamp.h"
#include "fields.h"

/* A flow that has not been seen is answered as if nothing had translated it. */
ALWAYS_INLINE void address_replies(const struct stamper *stamper, const uint32_t *numbers,
                                   size_t count, struct fields *restrict fields, const size_t words)
{
    for (size_t i = 0; i < count; i++) {
        const struct flow *flow = flow_table_find(stamper->requests, numbers[i]);
        if (!flow)
            continue;
        for (size_t word = 0; word < words; word++) {
            fields->destination.words[word][i] = flow->addresses[word];
            fields->source.words[word][i] = flow->addresses[words + word];
        }
        fields->ports[i] = ports_of_reply(&stamper->frame, flow->ports);
    }
}

ALWAYS_INLINE void stamp_extras(const struct frame_template *frame, const uint32_t *numbers,
                                const struct fields *fields, void *const *buffers, size_t offset,
                                size_t count)
{
    const size_t ports_at = offset + frame->ports_at, ip_length_at = offset + frame->ip_length_at;
    const size_t l4_length_at = offset + frame->l4_length_at;
    if (frame->ports_vary)
        for (size_t i = 0; i < count; i++)
            store32((uint8_t *)buffers[i] + ports_at, fields->ports[i]);
    if (frame->mixed)
        for (size_t i = 0; i < count; i++) {
            struct frame_size size = frame->sizes[mix_index(numbers[i])];
            store16((uint8_t *)buffers[i] + ip_length_at, size.ip_length);
            store16((uint8_t *)buffers[i] + l4_length_at, size.l4_length);
        }
    if (frame->after_syn_at)
        for (size_t i = 0; i < count; i++)
            store32((uint8_t *)buffers[i] + offset + frame->after_syn_at, after_syn(numbers[i]));
}

ALWAYS_INLINE void stamp(const struct stamper *stamper, const struct signatures *signatures,
                         void *const *buffers, size_t offset, size_t count,
                         const struct variant variant)
{
    const size_t words = variant.words;
    struct fields fields;
    draw_headers(stamper, signatures->numbers, count, &stamper->ahead, &fields, variant);
    if (!variant.plain && stamper->requests)
        address_replies(stamper, signatures->numbers, count, &fields, words);
    sum_fields(stamper, signatures, count, &fields, variant);

    /* Stores are the scarce resource, so neighbors in the frame are made neighbors here first. */
    uint32_t addresses[BATCH * 2 * ADDRESS_WORDS_MAX] CACHE_ALIGNED, stamps[BATCH][2] CACHE_ALIGNED;
    for (size_t i = 0; i < whole_lanes(count); i++) {
        for (size_t word = 0; word < words; word++) {
            addresses[2 * words * i + word] = fields.source.words[word][i];
            addresses[2 * words * i + words + word] = fields.destination.words[word][i];
        }
        stamps[i][0] = signatures->numbers[i];
        stamps[i][1] = signatures->times[i];
    }
    const struct frame_template *frame = &stamper->frame;
    const size_t source_at = offset + frame->source_at, number_at = offset + frame->number_at;
    const size_t check_at = offset + frame->check_at, checksum_at = offset + frame->l4_checksum_at;
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++) {
        uint8_t *buffer = buffers[i];
        if (words == 1)
            store16(buffer + offset + IPV4_CHECKSUM_AT, fields.ip_checksums[i]);
        memcpy(buffer + source_at, &addresses[2 * words * i], 8 * words);
        store16(buffer + checksum_at, fields.l4_checksums[i]);
        memcpy(buffer + number_at, stamps[i], 8);
        memcpy(buffer + check_at, &fields.checks[i], 4);
    }
    if (!variant.plain)
        stamp_extras(frame, signatures->numbers, &fields, buffers, offset, count);
}

FOR_EACH_CPU void stamp_frames(struct stamper *stamper, uint32_t first, uint32_t time,
                               void *const *buffers, size_t offset, size_t count)
{
    struct signatures signatures;
    for (uint32_t i = 0; i < whole_lanes(count); i++) {
        signatures.numbers[i] = first + i;
        signatures.times[i] = time;
    }
    CALL_FOR_VARIANT(stamp, stamper, &signatures, buffers, offset, count);
    if (!stamper->flows)
        sampler_look_ahead(&stamper->addresses.destination, first + (uint32_t)count, count,
                           &stamper->ahead);
}
