/* The fields that change from frame to frame, worked out for a batch: by the sender to write them,
 * and by the receiver to check them. Only stamp.c and verify.c include this. */
#pragma once

#include "checksum.h"
#include "stamper.h"

struct fields {
    struct address_batch source, destination;
    uint32_t checks[BATCH], ip_checksums[BATCH], l4_checksums[BATCH];
    /* Only for a stream that is not plain. */
    uint32_t ports[BATCH], ip_sums[BATCH], l4_sums[BATCH];
};

/* The body of each loop is compiled once for each of these. */
struct variant {
    size_t words;
    bool plain; /* one size, and constant ports */
};

#define CALL_FOR_VARIANT(function, stamper, ...)                              \
    do {                                                                      \
        bool plain = !(stamper)->frame.ports_vary && !(stamper)->frame.mixed; \
        if ((stamper)->frame.family == 4 && plain)                            \
            function(stamper, __VA_ARGS__, (struct variant){1, true});        \
        else if ((stamper)->frame.family == 4)                                \
            function(stamper, __VA_ARGS__, (struct variant){1, false});       \
        else if (plain)                                                       \
            function(stamper, __VA_ARGS__, (struct variant){4, true});        \
        else                                                                  \
            function(stamper, __VA_ARGS__, (struct variant){4, false});       \
    } while (0)

/* What acknowledges the SYN whose sequence number is that frame's number. */
ALWAYS_INLINE uint32_t after_syn(uint32_t number)
{
    return htobe32(be32toh(number) + 1);
}

ALWAYS_INLINE void draw_flows(const struct stamper *stamper, const uint32_t *numbers, size_t lanes,
                              uint32_t *restrict flow_of)
{
    const uint32_t flows = stamper->flows, first = stamper->first_flow;
    const uint64_t inverse = inverse_of(flows);
    for (size_t i = 0; i < lanes; i++)
        flow_of[i] = first + remainder_by(numbers[i], inverse, flows);
}

ALWAYS_INLINE void draw_headers(const struct stamper *stamper, const uint32_t *numbers,
                                size_t count, const struct lookahead *ahead,
                                struct fields *restrict fields, const struct variant variant)
{
    uint32_t flows[BATCH] CACHE_ALIGNED;
    const uint32_t *draws = numbers;
    if (!variant.plain && stamper->flows) {
        draw_flows(stamper, numbers, whole_lanes(count), flows);
        draws = flows;
    }
    if (!variant.plain)
        ports_draw(&stamper->ports, draws, count, fields->ports);
    bool back = !variant.plain && stamper->replies;
    sampler_draw(&stamper->addresses.source, draws, count, NULL,
                 back ? &fields->destination : &fields->source);
    sampler_draw(&stamper->addresses.destination, draws, count, ahead,
                 back ? &fields->source : &fields->destination);
    for (size_t i = 0; back && i < whole_lanes(count); i++)
        fields->ports[i] = ports_of_reply(&stamper->frame, fields->ports[i]);
}

ALWAYS_INLINE void sum_extras(const struct frame_template *frame, const uint32_t *numbers,
                              size_t lanes, struct fields *restrict fields)
{
    const struct frame_size small = frame->sizes[0], middle = frame->sizes[1],
                            large = frame->sizes[2];
    const uint32_t mixing = frame->mixed ? 3 : 0, porting = frame->ports_vary ? UINT32_MAX : 0;
    for (size_t i = 0; i < lanes; i++) {
        uint32_t index = mix_index(numbers[i]) & mixing;
        fields->ip_sums[i] = !index ? small.ip_sum : index == 1 ? middle.ip_sum : large.ip_sum;
        fields->l4_sums[i] = (!index       ? small.l4_sum
                              : index == 1 ? middle.l4_sum
                                           : large.l4_sum) +
                             checksum_halves(fields->ports[i] & porting);
    }
    for (size_t i = 0; frame->after_syn_at && i < lanes; i++)
        fields->l4_sums[i] += checksum_halves(after_syn(numbers[i]));
}

/* Once the addresses and ports are there. */
ALWAYS_INLINE void sum_fields(const struct stamper *stamper, const struct signatures *signatures,
                              size_t count, struct fields *restrict fields,
                              const struct variant variant)
{
    const struct frame_template *frame = &stamper->frame;
    if (!variant.plain)
        sum_extras(frame, signatures->numbers, whole_lanes(count), fields);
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
