#include "known_packets.h"

#include "common/memory.h"
#include "packet/recording.h"
#include "packet/rewrite.h"

struct known_packets known_packets_make(size_t count)
{
    const size_t slots = count * INDEX_BYTES_PER_UNSIGNED / sizeof(uint64_t) + 1;
    const size_t bytes = slots * sizeof(uint64_t);
    return (struct known_packets){memset(allocate_huge(bytes), 0, bytes), slots};
}

void known_packets_free(struct known_packets *known)
{
    free(known->digests);
    *known = (struct known_packets){0};
}

/* Of the packet from its addresses on, which a router leaves alone. It is taken in whole words, of
 * which the last may overlap the one before. */
static uint64_t digest(const uint8_t *frame, size_t end)
{
    uint64_t state = end;
    for (size_t at = IPV4_CHECKSUM_AT + 2; at < end; at += sizeof state)
        state = random_next(&(uint64_t){state + load64(frame + MIN(at, end - sizeof state))});
    return state | 1;
}

/* The same apart from what may be rewritten. It never equals a plain digest. */
static uint64_t rewritten_digest(const uint8_t *frame, size_t end)
{
    uint8_t copy[FRAME_BYTES_MAX];
    rewrite_cancel(memcpy(copy, frame, end), end, frame[ETHER_HDR_LEN] >> 4);
    return digest(copy, end) << 1;
}

/* The slot that has it, or the free one in which it belongs. */
static uint64_t *slot_of(const struct known_packets *known, uint64_t wanted)
{
    size_t slot = (size_t)((unsigned __int128)wanted * known->slots >> 64);
    while (known->digests[slot] && known->digests[slot] != wanted)
        slot = slot + 1 == known->slots ? 0 : slot + 1;
    return &known->digests[slot];
}

void known_packets_add(struct known_packets *known, const uint8_t *frame, size_t end)
{
    const uint64_t plain = digest(frame, end), rewritten = rewritten_digest(frame, end);
    *slot_of(known, plain) = plain;
    *slot_of(known, rewritten) = rewritten;
}

enum outcome known_packets_find(const struct known_packets *known, const uint8_t *frame, size_t end)
{
    return *slot_of(known, digest(frame, end))             ? OUTCOME_INTACT
           : *slot_of(known, rewritten_digest(frame, end)) ? OUTCOME_REWRITTEN
                                                           : OUTCOME_CORRUPTED;
}
