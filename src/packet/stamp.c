/* Writes the words that change into buffers that hold the template. */
#include "stamp.h"
#include "fields.h"

/* A flow that has not been seen is answered as if nothing had translated it. */
ALWAYS_INLINE void address_replies(const struct stamper *stamper, const uint32_t *numbers,
                                   size_t count, struct fields *restrict fields,
                                   const struct variant variant)
{
    const size_t words = variant.words;
    const struct flow_table requests = *stamper->requests;
    word_column *source = &fields->words[source_word(variant)];
    uint32_t *ports = fields->words[word_of(stamper->frame.ports_at)];
    for (size_t i = 0; i < count; i++) {
        const struct flow *flow = flow_table_find(&requests, numbers[i]);
        if (!flow)
            continue;
        for (size_t word = 0; word < words; word++) {
            source[words + word][i] = flow->addresses[word];
            source[word][i] = flow->addresses[words + word];
        }
        ports[i] = ports_of_reply(&stamper->frame, flow->ports);
    }
}

/* Writes the first one or two of the groups that start at the words in `starts`, and returns the
 * rest. */
ALWAYS_INLINE uint32_t write_groups(struct fields *fields, uint32_t starts, const size_t groups,
                                    void *const *buffers, size_t packet_at, size_t count)
{
    word_column *columns[2];
    size_t offsets[2];
    for (size_t group = 0; group < groups; group++, starts &= starts - 1) {
        columns[group] = &fields->words[__builtin_ctz(starts)];
        offsets[group] = packet_at + 4 * (size_t)__builtin_ctz(starts);
    }
    const size_t whole = count - count % TILE_FRAMES;
    for (size_t lane = 0; lane < whole; lane += TILE_FRAMES)
        tile_store(columns, offsets, groups, lane, buffers + lane);
    for (size_t i = whole; i < count; i++)
        for (size_t group = 0; group < groups; group++)
            for (size_t word = 0; word < GROUP_WORDS; word++)
                store32((uint8_t *)buffers[i] + offsets[group] + 4 * word, columns[group][word][i]);
    return starts;
}

ALWAYS_INLINE void work_out(struct stamper *stamper, size_t count, struct fields *fields,
                            const struct variant variant)
{
    const size_t lanes = whole_lanes(count), number = word_of(stamper->frame.number_at);
    draw_headers(stamper, fields->words[number], count, &stamper->ahead, fields, variant);
    if (variant.varies && stamper->requests)
        address_replies(stamper, fields->words[number], count, fields, variant);
    sum_fields(stamper, fields->words[number], fields->words[number + 1], lanes, fields, variant);
    if (variant.varies == VARY_ANY)
        FOR_EACH_LANE(i, lanes)
            stamper->lengths[i] = fields->lengths[i];
}

FOR_EACH_CPU void stamp_frames(struct stamper *stamper, uint32_t first, uint32_t time,
                               void *const *buffers, size_t offset, size_t count)
{
    const struct frame_template *frame = &stamper->frame;
    const size_t lanes = whole_lanes(count), number = word_of(frame->number_at);
    struct fields fields;
    column_count(fields.words[number], first, lanes);
    column_fill(fields.words[number + 1], time, lanes);
    for (uint32_t words = frame->grouped_constants; words; words &= words - 1) {
        size_t word = (size_t)__builtin_ctz(words);
        column_fill(fields.words[word], template_word(frame, word), lanes);
    }
    CALL_FOR_VARIANT(work_out, stamper, count, &fields);
    uint32_t starts = frame->groups;
    while (starts & (starts - 1))
        starts = write_groups(&fields, starts, 2, buffers, offset + ETHER_HDR_LEN, count);
    if (starts)
        write_groups(&fields, starts, 1, buffers, offset + ETHER_HDR_LEN, count);
}
