#include "stamp.h"

#include <arpa/inet.h>

#include "checksum.h"

enum { FLOW_PORT_BITS = 15, FIRST_DESTINATION_PORT = 7 };

struct fields {
    struct address_batch source, destination;
    uint32_t checks[BATCH], ip_checksums[BATCH], l4_checksums[BATCH];
    /* Only for a stream that is not plain. */
    uint32_t ports[BATCH], ip_sums[BATCH], l4_sums[BATCH];
};

/* The body of each loop is compiled once for each of these. Plain means one size and no flows. */
struct variant {
    size_t words;
    bool plain;
};

#define CALL_FOR_VARIANT(function, stamper, ...)                        \
    do {                                                                \
        bool plain = !(stamper)->flows && !(stamper)->frame.mixed;      \
        if ((stamper)->frame.family == 4 && plain)                      \
            function(stamper, __VA_ARGS__, (struct variant){1, true});  \
        else if ((stamper)->frame.family == 4)                          \
            function(stamper, __VA_ARGS__, (struct variant){1, false}); \
        else if (plain)                                                 \
            function(stamper, __VA_ARGS__, (struct variant){4, true});  \
        else                                                            \
            function(stamper, __VA_ARGS__, (struct variant){4, false}); \
    } while (0)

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

ALWAYS_INLINE void compute_sizes(const struct frame_template *frame, const uint32_t *numbers,
                                 size_t lanes, struct fields *restrict fields)
{
    const struct frame_size small = frame->sizes[0], middle = frame->sizes[1],
                            large = frame->sizes[2];
    const uint32_t mixing = frame->mixed ? 3 : 0;
    for (size_t i = 0; i < lanes; i++) {
        uint32_t index = mix_index(numbers[i]) & mixing;
        fields->ip_sums[i] = !index ? small.ip_sum : index == 1 ? middle.ip_sum : large.ip_sum;
        fields->l4_sums[i] = !index ? small.l4_sum : index == 1 ? middle.l4_sum : large.l4_sum;
    }
}

/* The ports spell the flow's number, so that no two flows are alike whatever their addresses. */
ALWAYS_INLINE void compute_flows(const struct stamper *stamper, const uint32_t *numbers,
                                 size_t lanes, uint32_t *restrict flow_of,
                                 struct fields *restrict fields)
{
    /* The remainder without a division, after Lemire, Kaser and Kurz (2019). */
    const uint64_t inverse = UINT64_MAX / stamper->flows + 1, flows = stamper->flows;
    for (size_t i = 0; i < lanes; i++)
        flow_of[i] = stamper->first_flow +
                     (uint32_t)((unsigned __int128)(inverse * numbers[i]) * flows >> 64);
    for (size_t i = 0; i < lanes; i++) {
        uint32_t flow = flow_of[i], source_port = (flow | 1U << FLOW_PORT_BITS) & 0xffff;
        fields->ports[i] =
            htonl(source_port << 16 | (FIRST_DESTINATION_PORT + (flow >> FLOW_PORT_BITS)));
        fields->l4_sums[i] += checksum_halves(fields->ports[i]);
    }
}

ALWAYS_INLINE void compute(const struct stamper *stamper, const struct signatures *signatures,
                           size_t count, const struct lookahead *ahead,
                           struct fields *restrict fields, const struct variant variant)
{
    const struct frame_template *frame = &stamper->frame;
    const uint32_t *draws = signatures->numbers;
    uint32_t flows[BATCH] CACHE_ALIGNED;
    if (!variant.plain)
        compute_sizes(frame, signatures->numbers, whole_lanes(count), fields);
    if (!variant.plain && stamper->flows) {
        compute_flows(stamper, signatures->numbers, whole_lanes(count), flows, fields);
        draws = flows;
    }
    sampler_draw(&stamper->addresses.source, draws, count, NULL, &fields->source);
    sampler_draw(&stamper->addresses.destination, draws, count, ahead, &fields->destination);
    const uint32_t weight = frame->address_weight, zero = frame->zero_checksum;
    for (size_t i = 0; i < whole_lanes(count); i++) {
        uint32_t number = signatures->numbers[i], time = signatures->times[i];
        uint32_t check = signature_check(stamper, number, time), sum = 0;
        for (size_t word = 0; word < variant.words; word++)
            sum += checksum_halves(fields->source.words[word][i]) +
                   checksum_halves(fields->destination.words[word][i]);
        uint32_t ip_sum = variant.plain ? frame->sizes[0].ip_sum : fields->ip_sums[i];
        uint32_t l4_sum = variant.plain ? frame->sizes[0].l4_sum : fields->l4_sums[i];
        uint32_t l4_checksum = checksum_finish(l4_sum + (sum & weight) + checksum_halves(check) +
                                               checksum_halves(number) + checksum_halves(time));
        fields->checks[i] = check;
        fields->ip_checksums[i] = checksum_finish(ip_sum + sum);
        fields->l4_checksums[i] = l4_checksum ? l4_checksum : zero;
    }
}

ALWAYS_INLINE void stamp_extras(const struct stamper *stamper, const uint32_t *numbers,
                                const struct fields *fields, void *const *buffers, size_t offset,
                                size_t count)
{
    const struct frame_template *frame = &stamper->frame;
    const size_t ports_at = offset + frame->ports_at, ip_length_at = offset + frame->ip_length_at;
    const size_t l4_length_at = offset + frame->l4_length_at;
    if (stamper->flows)
        for (size_t i = 0; i < count; i++)
            memcpy((uint8_t *)buffers[i] + ports_at, &fields->ports[i], 4);
    if (frame->mixed)
        for (size_t i = 0; i < count; i++) {
            struct frame_size size = frame->sizes[mix_index(numbers[i])];
            put16((uint8_t *)buffers[i] + ip_length_at, size.ip_length);
            put16((uint8_t *)buffers[i] + l4_length_at, size.l4_length);
        }
}

ALWAYS_INLINE void stamp(const struct stamper *stamper, const struct signatures *signatures,
                         void *const *buffers, size_t offset, size_t count,
                         const struct variant variant)
{
    const size_t words = variant.words;
    struct fields fields;
    compute(stamper, signatures, count, &stamper->ahead, &fields, variant);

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
            put16(buffer + offset + IPV4_CHECKSUM_AT, fields.ip_checksums[i]);
        memcpy(buffer + source_at, &addresses[2 * words * i], 8 * words);
        put16(buffer + checksum_at, fields.l4_checksums[i]);
        memcpy(buffer + number_at, stamps[i], 8);
        memcpy(buffer + check_at, &fields.checks[i], 4);
    }
    if (!variant.plain)
        stamp_extras(stamper, signatures->numbers, &fields, buffers, offset, count);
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

/* Reads all of `head_bytes`, which every buffer has room for; the mask hides the excess. */
ALWAYS_INLINE bool constants_match(const struct frame_template *frame, const uint8_t *data,
                                   size_t length, const size_t head_bytes)
{
    uint64_t differences = 0;
    for (size_t at = 0; at < head_bytes; at += 8) {
        uint64_t found, expected, mask;
        memcpy(&found, data + at, 8);
        memcpy(&expected, frame->bytes + at, 8);
        memcpy(&mask, frame->constant + at, 8);
        differences |= (found ^ expected) & mask;
    }
    size_t done = frame->sizes[0].length < head_bytes ? frame->sizes[0].length : head_bytes;
    return !differences &&
           (length <= done || !memcmp(data + done, frame->bytes + done, length - done));
}

ALWAYS_INLINE bool extras_match(const struct stamper *stamper, const struct frame_size *size,
                                const uint32_t *ports, const uint8_t *data)
{
    const struct frame_template *frame = &stamper->frame;
    return get16(data + frame->ip_length_at) == size->ip_length &&
           get16(data + frame->l4_length_at) == size->l4_length &&
           (!stamper->flows || memcmp(data + frame->ports_at, ports, 4) == 0);
}

ALWAYS_INLINE void verify(const struct stamper *stamper, const struct signatures *signatures,
                          const uint8_t *const *frames, size_t count, bool *restrict intact,
                          const struct variant variant)
{
    const size_t words = variant.words;
    const struct frame_template *frame = &stamper->frame;
    struct fields fields;
    compute(stamper, signatures, count, NULL, &fields, variant);
    for (size_t i = 0; i < count; i++) {
        const uint8_t *data = frames[i];
        const struct frame_size *size =
            variant.plain ? frame->sizes : template_size(frame, signatures->numbers[i]);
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
        intact[i] = !differences &&
                    constants_match(frame, data, size->length, words == 1 ? 64 : HEAD_BYTES) &&
                    (variant.plain || extras_match(stamper, size, &fields.ports[i], data));
    }
}

FOR_EACH_CPU void stamp_verify(const struct stamper *stamper, const struct signatures *signatures,
                               const uint8_t *const *frames, size_t count, bool *intact)
{
    CALL_FOR_VARIANT(verify, stamper, signatures, frames, count, intact);
}
