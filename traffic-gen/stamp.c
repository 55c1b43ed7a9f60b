#include "stamp.h"

#include "checksum.h"

struct fields {
    struct address_batch source, destination;
    uint32_t seals[BATCH], ip_checksums[BATCH], l4_checksums[BATCH];
};

void stamper_name(struct stamper *stamper, uint32_t trial, unsigned stream)
{
    uint32_t name = trial << STREAM_BITS | stream;
    stamper->ahead.lanes = 0;
    stamper->seal_key = scramble(name + 1);
    stamper->seal_tag = name & 0xff;
}

ALWAYS_INLINE void compute(const struct stamper *stamper, const struct signatures *signatures,
                           size_t count, const struct lookahead *ahead,
                           struct fields *restrict fields, const size_t words)
{
    sampler_draw(&stamper->addresses.source, signatures->numbers, count, NULL, &fields->source);
    sampler_draw(&stamper->addresses.destination, signatures->numbers, count, ahead,
                 &fields->destination);
    for (size_t i = 0; i < whole_lanes(count); i++) {
        uint32_t number = signatures->numbers[i], time = signatures->times[i];
        uint32_t seal = stamper_seal(stamper, number, time), sum = 0;
        for (size_t word = 0; word < words; word++)
            sum += checksum_halves(fields->source.words[word][i]) +
                   checksum_halves(fields->destination.words[word][i]);
        uint32_t l4_checksum = checksum_finish(stamper->frame.l4_sum + sum + checksum_halves(seal) +
                                               checksum_halves(number) + checksum_halves(time));
        fields->seals[i] = seal;
        fields->ip_checksums[i] = checksum_finish(stamper->frame.ip_sum + sum);
        fields->l4_checksums[i] = l4_checksum ? l4_checksum : 0xffff; /* 0 would mean "none" */
    }
}

ALWAYS_INLINE void put16(uint8_t *at, uint32_t value)
{
    memcpy(at, &(uint16_t){(uint16_t)value}, 2);
}

ALWAYS_INLINE uint32_t get16(const uint8_t *at)
{
    uint16_t value;
    memcpy(&value, at, 2);
    return value;
}

ALWAYS_INLINE void stamp(const struct stamper *stamper, const struct signatures *signatures,
                         void *const *buffers, size_t offset, size_t count, const size_t words)
{
    struct fields fields;
    compute(stamper, signatures, count, &stamper->ahead, &fields, words);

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
    const size_t seal_at = offset + frame->seal_at, checksum_at = offset + frame->l4_checksum_at;
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++) {
        uint8_t *buffer = buffers[i];
        if (words == 1)
            put16(buffer + offset + IPV4_CHECKSUM_AT, fields.ip_checksums[i]);
        memcpy(buffer + source_at, &addresses[2 * words * i], 8 * words);
        put16(buffer + checksum_at, fields.l4_checksums[i]);
        memcpy(buffer + number_at, stamps[i], 8);
        memcpy(buffer + seal_at, &fields.seals[i], 4);
    }
}

FOR_EACH_CPU void stamp_frames(struct stamper *stamper, uint32_t first, uint32_t time,
                               void *const *buffers, size_t offset, size_t count)
{
    struct signatures signatures;
    for (uint32_t i = 0; i < whole_lanes(count); i++) {
        signatures.numbers[i] = first + i;
        signatures.times[i] = time;
    }
    if (stamper->frame.family == 4)
        stamp(stamper, &signatures, buffers, offset, count, 1);
    else
        stamp(stamper, &signatures, buffers, offset, count, 4);
    sampler_look_ahead(&stamper->addresses.destination, first + (uint32_t)count, count,
                       &stamper->ahead);
}

/* Reads whole blocks of `head_bytes`, which every buffer has room for; the mask hides the excess.
 */
ALWAYS_INLINE bool constants_match(const struct frame_template *frame, const uint8_t *data,
                                   const size_t head_bytes)
{
    uint64_t differences = 0;
    for (size_t at = 0; at < head_bytes; at += 8) {
        uint64_t found, expected, mask;
        memcpy(&found, data + at, 8);
        memcpy(&expected, frame->bytes + at, 8);
        memcpy(&mask, frame->constant + at, 8);
        differences |= (found ^ expected) & mask;
    }
    return !differences &&
           (frame->length <= head_bytes ||
            !memcmp(data + head_bytes, frame->bytes + head_bytes, frame->length - head_bytes));
}

ALWAYS_INLINE void verify(const struct stamper *stamper, const struct signatures *signatures,
                          const uint8_t *const *frames, size_t count, bool *restrict intact,
                          const size_t words)
{
    const struct frame_template *frame = &stamper->frame;
    struct fields fields;
    compute(stamper, signatures, count, NULL, &fields, words);
    for (size_t i = 0; i < count; i++) {
        const uint8_t *data = frames[i];
        uint32_t addresses[2 * ADDRESS_WORDS_MAX];
        memcpy(addresses, data + frame->source_at, 8 * words);
        uint32_t differences = get16(data + frame->l4_checksum_at) ^ fields.l4_checksums[i];
        for (size_t word = 0; word < words; word++)
            differences |= (addresses[word] ^ fields.source.words[word][i]) |
                           (addresses[words + word] ^ fields.destination.words[word][i]);
        if (words == 1) /* RFC 1624: the checksum must have moved as the TTL did */
            differences |= checksum_finish(
                (fields.ip_checksums[i] ^ 0xffff) + (get16(frame->bytes + IPV4_TTL_AT) ^ 0xffff) +
                get16(data + IPV4_TTL_AT) + get16(data + IPV4_CHECKSUM_AT));
        intact[i] = !differences && constants_match(frame, data, words == 1 ? 64 : HEAD_BYTES);
    }
}

FOR_EACH_CPU void stamp_verify(const struct stamper *stamper, const struct signatures *signatures,
                               const uint8_t *const *frames, size_t count, bool *intact)
{
    if (stamper->frame.family == 4)
        verify(stamper, signatures, frames, count, intact, 1);
    else
        verify(stamper, signatures, frames, count, intact, 4);
}
