/* The words that change from frame to frame, worked out for a batch: by the sender to write them,
 * and by the receiver to check them. Only stamp.c and verify.c include this. */
#pragma once

#include "checksum.h"
#include "columns.h"
#include "stamper.h"

struct fields {
    word_column words[HEAD_WORDS];         /* of the packet; only those that vary are worked out */
    word_column lengths, ip_sums, l4_sums; /* only for VARY_ANY */
} CACHE_ALIGNED;

/* The body of each loop is compiled once for each of these. */
struct variant {
    size_t words; /* of an address */
    enum { VARY_ADDRESSES, VARY_PORTS, VARY_ANY } varies;
};

#define CALL_FOR_FAMILY(function, words, stamper, ...)                         \
    ((stamper)->frame.mixed || (stamper)->frame.after_syn_at                   \
         ? function(stamper, __VA_ARGS__, (struct variant){words, VARY_ANY})   \
     : (stamper)->frame.ports_vary                                             \
         ? function(stamper, __VA_ARGS__, (struct variant){words, VARY_PORTS}) \
         : function(stamper, __VA_ARGS__, (struct variant){words, VARY_ADDRESSES}))
#define CALL_FOR_VARIANT(function, stamper, ...)                                       \
    ((stamper)->frame.family == 4 ? CALL_FOR_FAMILY(function, 1, stamper, __VA_ARGS__) \
                                  : CALL_FOR_FAMILY(function, 4, stamper, __VA_ARGS__))

/* The first of the source's words. The destination's follow them. */
ALWAYS_INLINE size_t source_word(const struct variant variant)
{
    return (variant.words == 1 ? IPV4_HEADER_BYTES : IPV6_HEADER_BYTES) / 4 - 2 * variant.words;
}

/* What acknowledges the SYN whose sequence number is that frame's number. */
ALWAYS_INLINE uint32_t after_syn(uint32_t number)
{
    return htobe32(be32toh(number) + 1);
}

/* The sum of the halves of many words, in fewer steps than one word at a time. */
struct halves {
    uint32_t whole, high;
};

ALWAYS_INLINE struct halves halves_add(struct halves sum, uint32_t word)
{
    return (struct halves){sum.whole + word, sum.high + (word >> 16)};
}

ALWAYS_INLINE uint32_t halves_total(struct halves sum)
{
    return sum.whole - (sum.high << 16) + sum.high;
}

ALWAYS_INLINE void draw_headers(const struct stamper *stamper, const uint32_t *numbers,
                                size_t count, struct lookahead *ahead,
                                struct fields *restrict fields, const struct variant variant)
{
    const struct frame_template *frame = &stamper->frame;
    const size_t lanes = whole_lanes(count);
    word_column flow_of CACHE_ALIGNED;
    const uint32_t *draws = numbers;
    uint32_t *ports = fields->words[word_of(frame->ports_at)];
    if (variant.varies && stamper->flows) {
        const uint32_t flows = stamper->flows, first = stamper->first_flow;
        const uint32_t inverse = inverse_of(flows);
        FOR_EACH_LANE(i, lanes)
            flow_of[i] = first + remainder_by(numbers[i], inverse, flows);
        draws = flow_of;
    }
    if (variant.varies && frame->ports_vary)
        ports_draw(&stamper->ports, draws, count, ports);
    const bool back = variant.varies && stamper->replies;
    word_column *source = &fields->words[source_word(variant)],
                *destination = source + variant.words;
    sampler_draw(&stamper->addresses.source, draws, count, NULL, back ? destination : source);
    sampler_draw(&stamper->addresses.destination, draws, count, ahead, back ? source : destination);
    if (back && frame->has_ports)
        FOR_EACH_LANE(i, lanes)
            ports[i] = ports_of_reply(frame, ports[i]);
}

ALWAYS_INLINE uint32_t choose(uint32_t index, uint32_t first, uint32_t second, uint32_t third)
{
    uint32_t later = index == 1 ? second : third;
    return index ? later : first;
}

/* What depends on the size, with the sums of what lies between the addresses and the signature. */
ALWAYS_INLINE void work_out_extras(const struct frame_template *frame, const uint32_t *numbers,
                                   size_t lanes, struct fields *restrict fields)
{
    const struct frame_size small = frame->sizes[0], middle = frame->sizes[1],
                            large = frame->sizes[2];
    const uint32_t mixing = frame->mixed ? 3 : 0;
    uint32_t *ip_lengths = fields->words[word_of(frame->ip_length_at)];
    uint32_t *checksums = fields->words[word_of(frame->l4_checksum_at)];
    FOR_EACH_LANE(i, lanes) {
        uint32_t index = mix_index(numbers[i]) & mixing;
        fields->lengths[i] = choose(index, small.length, middle.length, large.length);
        fields->ip_sums[i] = choose(index, small.ip_sum, middle.ip_sum, large.ip_sum);
        fields->l4_sums[i] = choose(index, small.l4_sum, middle.l4_sum, large.l4_sum);
        ip_lengths[i] = choose(index, small.length_word, middle.length_word, large.length_word);
        checksums[i] =
            choose(index, small.checksum_word, middle.checksum_word, large.checksum_word);
    }
    const uint32_t *ports = fields->words[word_of(frame->ports_at)];
    if (frame->ports_vary)
        FOR_EACH_LANE(i, lanes)
            fields->l4_sums[i] += checksum_halves(ports[i]);
    if (!frame->after_syn_at)
        return;
    uint32_t *acknowledged = fields->words[word_of(frame->after_syn_at)];
    FOR_EACH_LANE(i, lanes) {
        acknowledged[i] = after_syn(numbers[i]);
        fields->l4_sums[i] += checksum_halves(acknowledged[i]);
    }
}

/* The check word and the checksums, once the addresses and ports are there. */
ALWAYS_INLINE void sum_fields(const struct stamper *stamper, const uint32_t *numbers,
                              const uint32_t *times, size_t lanes, struct fields *restrict fields,
                              const struct variant variant)
{
    const struct frame_template *frame = &stamper->frame;
    const bool any = variant.varies == VARY_ANY;
    if (any)
        work_out_extras(frame, numbers, lanes, fields);
    const struct frame_size size = frame->sizes[0];
    const uint32_t weight = frame->address_weight, zero = frame->zero_checksum;
    const uint32_t ttl_word = template_word(frame, word_of(IPV4_CHECKSUM_AT));
    const uint32_t shift = shift_of(frame->l4_checksum_at);
    const uint32_t *ports = fields->words[word_of(frame->ports_at)];
    uint32_t *checks = fields->words[word_of(frame->check_at)];
    uint32_t *checksums = fields->words[word_of(frame->l4_checksum_at)];
    FOR_EACH_LANE(i, lanes) /* apart, since short chains of steps overlap better */
        checks[i] = signature_check(stamper, numbers[i], times[i]);
    FOR_EACH_LANE(i, lanes) {
        struct halves pair = {0}, rest = {0};
        for (size_t word = 0; word < 2 * variant.words; word++)
            pair = halves_add(pair, fields->words[source_word(variant) + word][i]);
        rest = halves_add(halves_add(halves_add(rest, numbers[i]), times[i]), checks[i]);
        if (variant.varies == VARY_PORTS)
            rest = halves_add(rest, ports[i]);
        uint32_t addresses = halves_total(pair);
        uint32_t checksum = checksum_finish((any ? fields->l4_sums[i] : size.l4_sum) +
                                            (addresses & weight) + halves_total(rest));
        checksums[i] =
            (any ? checksums[i] : size.checksum_word) | (checksum | (checksum ? 0 : zero)) << shift;
        if (variant.words == 1)
            fields->words[word_of(IPV4_CHECKSUM_AT)][i] =
                ttl_word | checksum_finish((any ? fields->ip_sums[i] : size.ip_sum) + addresses)
                               << shift_of(IPV4_CHECKSUM_AT);
    }
}
