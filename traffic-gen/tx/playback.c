#include "playback.h"

#include <stdlib.h>
#include <sys/param.h>

#include "common/memory.h"
#include "packet/checksum.h"
#include "packet/recording.h"
#include "packet/rewrite.h"

/* Frames are copied in whole pieces, two at least. */
enum { PIECE_BYTES = 64 };

struct playback_frame {
    uint32_t at;  /* in the playback's bytes, where it has room for an Ethernet header first */
    uint32_t sum; /* of what its checksum covers, less the signature */
    uint16_t length, checksum_at, signature_at, zero_checksum;
};

/* Of the packet from its addresses on, which a router leaves alone. It is taken in whole words, of
 * which the last may overlap the one before. */
static uint64_t digest(const uint8_t *frame, size_t end)
{
    uint64_t state = end, word;
    for (size_t at = IPV4_CHECKSUM_AT + 2; at < end; at += sizeof word) {
        memcpy(&word, frame + MIN(at, end - sizeof word), sizeof word);
        state = random_next(&(uint64_t){state + word});
    }
    return state;
}

static uint64_t rewritten_digest(const uint8_t *frame, size_t end)
{
    uint8_t copy[FRAME_BYTES_MAX];
    rewrite_cancel(memcpy(copy, frame, end), end, frame[ETHER_HDR_LEN] >> 4);
    return digest(copy, end);
}

static int ascending(const void *left, const void *right)
{
    return (*(const uint64_t *)left > *(const uint64_t *)right) -
           (*(const uint64_t *)left < *(const uint64_t *)right);
}

/* Returns the bytes that the frames need, or 0 if the recording is malformed. */
static size_t measure(const struct attachment *recording, uint32_t *count)
{
    size_t bytes = 0;
    struct recorded_packet packet;
    for (size_t at = 0; at < recording->bytes; at += sizeof packet + packet.length, ++*count) {
        if (recording->bytes - at < sizeof packet)
            return 0;
        memcpy(&packet, (const char *)recording->data + at, sizeof packet);
        if (recording->bytes - at - sizeof packet < packet.length ||
            packet.length > FRAME_BYTES_MAX - ETHER_HDR_LEN - FCS_BYTES ||
            MAX(packet.signature_at + SIGNATURE_BYTES, packet.checksum_at + 2) > packet.length)
            return 0;
        bytes += roundup(ETHER_HDR_LEN + packet.length, PIECE_BYTES);
    }
    return bytes;
}

static void add_frame(struct playback *playback, size_t at, struct recorded_packet packet,
                      const void *data)
{
    uint8_t *bytes = playback->bytes + at;
    memcpy(bytes + ETHER_HDR_LEN, data, packet.length);
    struct playback_frame frame = {.at = (uint32_t)at,
                                   .length = MAX(ETH_ZLEN, ETHER_HDR_LEN + packet.length)};
    if (packet.signature_at) {
        frame.checksum_at = ETHER_HDR_LEN + packet.checksum_at;
        frame.signature_at = ETHER_HDR_LEN + packet.signature_at;
        frame.zero_checksum = packet.zero_checksum;
        frame.sum = checksum_add(0, bytes + frame.checksum_at, 2) ^ 0xffff;
    } else {
        size_t index = playback->unsigned_count++, end = ETHER_HDR_LEN + packet.length;
        playback->unsigned_digests[index] = digest(bytes, end);
        playback->rewritten_digests[index] = rewritten_digest(bytes, end);
    }
    playback->frames[playback->count++] = frame;
}

bool playback_load(struct playback *playback, const struct attachment *recording)
{
    playback_free(playback);
    uint32_t count = 0;
    size_t bytes = measure(recording, &count);
    if (!bytes || bytes > UINT32_MAX)
        return fail("a recording is empty or malformed");
    playback->bytes = memset(allocate_huge(bytes + PIECE_BYTES), 0, bytes + PIECE_BYTES);
    playback->frames = allocate(count, sizeof *playback->frames);
    playback->unsigned_digests = allocate(count, sizeof *playback->unsigned_digests);
    playback->rewritten_digests = allocate(count, sizeof *playback->rewritten_digests);
    const char *next = recording->data;
    for (size_t at = 0; playback->count < count;) {
        struct recorded_packet packet;
        memcpy(&packet, next, sizeof packet);
        add_frame(playback, at, packet, next + sizeof packet);
        next += sizeof packet + packet.length;
        at += roundup(ETHER_HDR_LEN + packet.length, PIECE_BYTES);
    }
    qsort(playback->unsigned_digests, playback->unsigned_count, sizeof(uint64_t), ascending);
    qsort(playback->rewritten_digests, playback->unsigned_count, sizeof(uint64_t), ascending);
    return true;
}

void playback_free(struct playback *playback)
{
    free(playback->frames);
    free(playback->bytes);
    free(playback->unsigned_digests);
    free(playback->rewritten_digests);
    *playback = (struct playback){0};
}

void playback_address(struct playback *playback, const uint8_t *ethernet)
{
    if (memcmp(playback->bytes, ethernet, ETHER_HDR_LEN) != 0)
        for (uint32_t i = 0; i < playback->count; i++)
            memcpy(playback->bytes + playback->frames[i].at, ethernet, ETHER_HDR_LEN);
}

ALWAYS_INLINE void copy_frame(const uint8_t *restrict bytes, const struct playback_frame frame,
                              uint8_t *restrict out)
{
    const uint8_t *in = bytes + frame.at, *end = in + frame.length;
    memcpy(out, in, 2 * PIECE_BYTES); /* most frames end here, with no branch to mispredict */
    for (uint8_t *next = out + 2 * PIECE_BYTES; (in += PIECE_BYTES) + PIECE_BYTES < end;
         next += PIECE_BYTES) {
        memcpy(next, in + PIECE_BYTES, PIECE_BYTES);
        __asm__(""); /* or the compiler makes the loop a call of memcpy(), which costs more */
    }
}

ALWAYS_INLINE void sign_frame(const struct playback_frame frame, uint32_t number, uint32_t time,
                              uint32_t check, uint32_t sum, uint8_t *restrict out)
{
    if (!frame.signature_at)
        return;
    uint16_t checksum = (uint16_t)checksum_finish(frame.sum + sum);
    memcpy(out + frame.signature_at, &number, 4);
    memcpy(out + frame.signature_at + 4, &time, 4);
    memcpy(out + frame.signature_at + 8, &check, 4);
    memcpy(out + frame.checksum_at, &(uint16_t){checksum ? checksum : frame.zero_checksum}, 2);
}

ALWAYS_INLINE uint32_t signature_sum(uint32_t number, uint32_t time, uint32_t check)
{
    return checksum_halves(number) + checksum_halves(time) + checksum_halves(check);
}

/* Without `lengths`, the buffers hold their packets already. */
ALWAYS_INLINE void write_frames(const struct playback *playback, const struct stamper *stamper,
                                uint32_t first, uint32_t time, void *const *buffers, size_t offset,
                                size_t count, uint16_t *lengths)
{
    uint32_t checks[BATCH] CACHE_ALIGNED, sums[BATCH] CACHE_ALIGNED;
    for (uint32_t i = 0; i < whole_lanes(count); i++) {
        checks[i] = signature_check(stamper, first + i, time);
        sums[i] = signature_sum(first + i, time, checks[i]);
    }
    const struct playback own = *playback;
    for (uint32_t i = 0, index = first % own.count; i < count; i++) {
        struct playback_frame frame = own.frames[index];
        uint8_t *out = (uint8_t *)buffers[i] + offset;
        if (lengths) {
            copy_frame(own.bytes, frame, out);
            lengths[i] = frame.length;
        }
        sign_frame(frame, first + i, time, checks[i], sums[i], out);
        index = index + 1 == own.count || first + i == UINT32_MAX ? 0 : index + 1;
    }
}

FOR_EACH_CPU void playback_stamp(const struct playback *playback, const struct stamper *stamper,
                                 uint32_t first, uint32_t time, void *const *buffers, size_t offset,
                                 size_t count, uint16_t *lengths)
{
    write_frames(playback, stamper, first, time, buffers, offset, count, lengths);
}

FOR_EACH_CPU void playback_sign(const struct playback *playback, const struct stamper *stamper,
                                uint32_t first, uint32_t time, void *const *buffers, size_t offset,
                                size_t count)
{
    write_frames(playback, stamper, first, time, buffers, offset, count, NULL);
}

FOR_EACH_CPU uint16_t playback_copy(const struct playback *playback, uint32_t number, uint8_t *out)
{
    struct playback_frame frame = playback->frames[number % playback->count];
    copy_frame(playback->bytes, frame, out);
    return frame.length;
}

/* A link may pad a short frame or not, so only the packet, which ends at `end`, is compared. */
static enum outcome compare(const struct playback *playback, int family, const uint8_t *data,
                            size_t end, const uint32_t signature[3])
{
    struct playback_frame frame = playback->frames[signature[0] % playback->count];
    uint8_t expected[FRAME_BYTES_MAX + PIECE_BYTES], found[FRAME_BYTES_MAX];
    if (MAX(end, ETH_ZLEN) != frame.length)
        return OUTCOME_CORRUPTED;
    copy_frame(playback->bytes, frame, expected);
    sign_frame(frame, signature[0], signature[1], signature[2],
               signature_sum(signature[0], signature[1], signature[2]), expected);
    if (family == 4) {
        expected[IPV4_TTL_AT] = data[IPV4_TTL_AT];
        memcpy(expected + IPV4_CHECKSUM_AT, data + IPV4_CHECKSUM_AT, 2);
        if (!checksum_holds(checksum_add_wide(0, data + ETHER_HDR_LEN, IPV4_HEADER_BYTES)))
            return OUTCOME_CORRUPTED;
    } else {
        expected[IPV6_HOP_LIMIT_AT] = data[IPV6_HOP_LIMIT_AT];
    }
    const size_t bytes = end - ETHER_HDR_LEN;
    if (memcmp(data + ETHER_HDR_LEN, expected + ETHER_HDR_LEN, bytes) == 0)
        return OUTCOME_INTACT;
    rewrite_cancel(memcpy(found, data, end), end, family);
    rewrite_cancel(expected, end, family);
    return memcmp(found + ETHER_HDR_LEN, expected + ETHER_HDR_LEN, bytes) ? OUTCOME_CORRUPTED
                                                                          : OUTCOME_REWRITTEN;
}

static bool is_among(uint64_t wanted, const uint64_t *digests, size_t count)
{
    return bsearch(&wanted, digests, count, sizeof wanted, ascending);
}

bool playback_recognize(const struct playback *playback, const struct stamper *stamper,
                        const uint8_t *frame, size_t length, struct recognition *found)
{
    const int family = stamper->frame.family;
    size_t packet_bytes =
        load_be16(frame + stamper->frame.ip_length_at) + (family == 4 ? 0 : IPV6_HEADER_BYTES);
    size_t end = ETHER_HDR_LEN + packet_bytes;
    if (packet_bytes < IPV4_HEADER_BYTES || end > MIN(length, FRAME_BYTES_MAX))
        return false;
    uint32_t signature[3];
    memcpy(signature, frame + ETHER_HDR_LEN + signature_place(packet_bytes), sizeof signature);
    *found = (struct recognition){
        OUTCOME_INTACT, signature[2] == signature_check(stamper, signature[0], signature[1]),
        signature[0], signature[1]};
    if (found->is_signed) {
        found->outcome = compare(playback, family, frame, end, signature);
        return true;
    }
    if (is_among(digest(frame, end), playback->unsigned_digests, playback->unsigned_count))
        return true;
    found->outcome = OUTCOME_REWRITTEN;
    return is_among(rewritten_digest(frame, end), playback->rewritten_digests,
                    playback->unsigned_count);
}
