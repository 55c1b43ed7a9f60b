/* Checks the frames that come back against those that were sent. */
#include <sys/param.h>

#include "fields.h"
#include "stamp.h"

struct comparison {
    struct fields sent;
    word_column found[HEAD_WORDS];
    word_column damage; /* bits that differ where none may */
    word_column outcomes;
};

/* The words up to the signature's end, in whole groups. */
ALWAYS_INLINE size_t head_words(const struct frame_template *frame)
{
    return roundup(word_of(frame->check_at) + 1, GROUP_WORDS);
}

ALWAYS_INLINE uint32_t mask_word(const uint8_t *mask, size_t word)
{
    return load32(mask + ETHER_HDR_LEN + 4 * word);
}

ALWAYS_INLINE void read_heads(const uint8_t *const *frames, size_t count, size_t words,
                              word_column *found)
{
    for (size_t lane = 0; lane < whole_lanes(count); lane += TILE_FRAMES) {
        const uint8_t *tile[TILE_FRAMES];
        if (lane + TILE_FRAMES <= count)
            for (size_t i = 0; i < TILE_FRAMES; i++)
                tile[i] = frames[lane + i];
        else
            for (size_t i = 0; i < TILE_FRAMES; i++)
                tile[i] = frames[MIN(lane + i, count - 1)];
        for (size_t word = 0; word < words; word += GROUP_WORDS)
            tile_load(&found[word], lane, tile, ETHER_HDR_LEN + 4 * word);
    }
}

ALWAYS_INLINE void compare_column(struct comparison *restrict batch, size_t word, uint32_t mask,
                                  size_t lanes)
{
    FOR_EACH_LANE(i, lanes)
        batch->damage[i] |= (batch->found[word][i] ^ batch->sent.words[word][i]) & mask;
}

/* All that no router has a reason to touch, past the IP header or different for each frame. */
ALWAYS_INLINE void find_damage(const struct frame_template *frame, const uint8_t *const *frames,
                               size_t count, struct comparison *restrict batch,
                               const struct variant variant)
{
    const size_t lanes = whole_lanes(count), words = head_words(frame);
    const bool any = variant.varies == VARY_ANY;
    column_fill(batch->damage, 0, lanes);
    for (size_t word = source_word(variant) + 2 * variant.words; word < words; word++) {
        const uint32_t mask = mask_word(frame->protected, word), sent = template_word(frame, word);
        if (mask)
            FOR_EACH_LANE(i, lanes)
                batch->damage[i] |= (batch->found[word][i] ^ sent) & mask;
    }
    if (any) {
        compare_column(batch, word_of(frame->ip_length_at),
                       0xffffU << shift_of(frame->ip_length_at), lanes);
        compare_column(batch, word_of(frame->l4_checksum_at),
                       ~(0xffffU << shift_of(frame->l4_checksum_at)), lanes);
    }
    if (any && frame->after_syn_at)
        compare_column(batch, word_of(frame->after_syn_at), UINT32_MAX, lanes);
    const size_t done = MIN(frame->sizes[0].length, ETHER_HDR_LEN + 4 * words);
    for (size_t i = 0; frame->length > done && i < count; i++) {
        size_t length = any ? batch->sent.lengths[i] : frame->length;
        if (length > done && memcmp(frames[i] + done, frame->bytes + done, length - done) != 0)
            batch->damage[i] = 1;
    }
}

/* Returns whether any is OUTCOME_TRANSLATED, whose L4 checksum is still to be checked. */
ALWAYS_INLINE bool judge(const struct frame_template *frame, size_t lanes,
                         struct comparison *restrict batch, const struct variant variant)
{
    const size_t source = source_word(variant), end = source + 2 * variant.words;
    const size_t ports = word_of(frame->ports_at), checksum = word_of(frame->l4_checksum_at);
    uint32_t translated = 0;
    FOR_EACH_LANE(i, lanes) {
        uint32_t damage = batch->damage[i], rewritten = 0;
        uint32_t moved = batch->found[ports][i] ^ batch->sent.words[ports][i];
        struct halves header = {0};
        for (size_t word = 0; word < source; word++) {
            uint32_t difference = batch->found[word][i] ^ template_word(frame, word);
            damage |= difference & mask_word(frame->protected, word);
            rewritten |= difference & mask_word(frame->constant, word);
        }
        for (size_t word = source; word < end; word++)
            moved |= batch->found[word][i] ^ batch->sent.words[word][i];
        for (size_t word = 0; word < IPV4_HEADER_BYTES / 4; word++)
            header = halves_add(header, batch->found[word][i]);
        if (variant.words == 1)
            damage |= checksum_finish(halves_total(header));
        damage |= (batch->found[checksum][i] ^ batch->sent.words[checksum][i]) & -(uint32_t)!moved;
        uint32_t outcome = moved ? OUTCOME_TRANSLATED : OUTCOME_INTACT + (rewritten != 0);
        batch->outcomes[i] = damage ? OUTCOME_CORRUPTED : outcome;
        translated |= moved;
    }
    return translated;
}

/* RFC 1624: the checksum must have moved by as much as the addresses and ports have. */
ALWAYS_INLINE void judge_translations(const struct frame_template *frame, size_t lanes,
                                      struct comparison *restrict batch,
                                      const struct variant variant)
{
    const size_t source = source_word(variant), end = source + 2 * variant.words;
    const size_t ports = word_of(frame->ports_at), checksum = word_of(frame->l4_checksum_at);
    const uint32_t weight = frame->address_weight, zero = frame->zero_checksum;
    const uint32_t mask = 0xffffU << shift_of(frame->l4_checksum_at);
    FOR_EACH_LANE(i, lanes) {
        struct halves pair = {0}, rest = {0};
        for (size_t word = source; word < end; word++)
            pair = halves_add(halves_add(pair, batch->found[word][i]), ~batch->sent.words[word][i]);
        rest = halves_add(halves_add(rest, batch->found[ports][i]), ~batch->sent.words[ports][i]);
        rest = halves_add(halves_add(rest, batch->found[checksum][i]),
                          ~batch->sent.words[checksum][i]);
        uint32_t damage = checksum_finish((halves_total(pair) & weight) + halves_total(rest)) |
                          (batch->found[checksum][i] & mask ? 0 : zero);
        batch->outcomes[i] = damage ? OUTCOME_CORRUPTED : batch->outcomes[i];
    }
}

ALWAYS_INLINE void verify(const struct stamper *stamper, const struct signatures *signatures,
                          const uint8_t *const *frames, size_t count, uint8_t *restrict outcomes,
                          const struct variant variant)
{
    const struct frame_template *frame = &stamper->frame;
    const size_t lanes = whole_lanes(count), ports = word_of(frame->ports_at);
    struct comparison batch;
    read_heads(frames, count, head_words(frame), batch.found);
    if (!frame->ports_vary)
        column_fill(batch.sent.words[ports], template_word(frame, ports), lanes);
    draw_headers(stamper, signatures->numbers, count, NULL, &batch.sent, variant);
    sum_fields(stamper, signatures->numbers, signatures->times, lanes, &batch.sent, variant);
    find_damage(frame, frames, count, &batch, variant);
    if (judge(frame, lanes, &batch, variant))
        judge_translations(frame, lanes, &batch, variant);
    for (size_t i = 0; i < count; i++)
        outcomes[i] = (uint8_t)batch.outcomes[i];
}

FOR_EACH_CPU void stamp_verify(const struct stamper *stamper, const struct signatures *signatures,
                               const uint8_t *const *frames, size_t count, uint8_t *outcomes)
{
    CALL_FOR_VARIANT(verify, stamper, signatures, frames, count, outcomes);
}
