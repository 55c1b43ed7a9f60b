#include "playback.h"

#include <stdlib.h>
#include <sys/param.h>

#include "common/memory.h"
#include "packet/checksum.h"
#include "packet/recording.h"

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
        playback->unsigned_digests[playback->unsigned_count++] =
            digest(bytes, ETHER_HDR_LEN + packet.length);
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
    const char *next = recording->data;
    for (size_t at = 0; playback->count < count;) {
        struct recorded_packet packet;
        memcpy(&packet, next, sizeof packet);
        add_frame(playback, at, packet, next + sizeof packet);
        next += sizeof packet + packet.length;
        at += roundup(ETHER_HDR_LEN + packet.length, PIECE_BYTES);
    }
    qsort(playback->unsigned_digests, playback->unsigned_count, sizeof(uint64_t), ascending);
    return true;
}

void playback_free(struct playback *playback)
{
    free(playback->frames);
    free(playback->bytes);
    free(playback->unsigned_digests);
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

static bool is_as_sent(const struct playback *playback, const struct stamper *stamper,
                       const uint8_t *data, size_t length, const uint32_t signature[3])
{
    struct playback_frame frame = playback->frames[signature[0] % playback->count];
    uint8_t expected[FRAME_BYTES_MAX + PIECE_BYTES];
    if (length != frame.length)
        return false;
    copy_frame(playback->bytes, frame, expected);
    sign_frame(frame, signature[0], signature[1], signature[2],
               signature_sum(signature[0], signature[1], signature[2]), expected);
    if (stamper->frame.family == 4) {
        expected[IPV4_TTL_AT] = data[IPV4_TTL_AT];
        memcpy(expected + IPV4_CHECKSUM_AT, data + IPV4_CHECKSUM_AT, 2);
        if (checksum_finish(checksum_add(0, data + ETHER_HDR_LEN, 20)))
            return false;
    } else {
        expected[IPV6_HOP_LIMIT_AT] = data[IPV6_HOP_LIMIT_AT];
    }
    return memcmp(data + ETHER_HDR_LEN, expected + ETHER_HDR_LEN, length - ETHER_HDR_LEN) == 0;
}

enum recognition playback_recognize(const struct playback *playback, const struct stamper *stamper,
                                    const uint8_t *frame, size_t length, uint32_t *number,
                                    uint32_t *time)
{
    const uint8_t *length_at = frame + stamper->frame.ip_length_at;
    size_t packet_bytes =
        ((size_t)length_at[0] << 8 | length_at[1]) + (stamper->frame.family == 4 ? 0 : 40);
    if (packet_bytes < SIGNATURE_BYTES || ETHER_HDR_LEN + packet_bytes > length)
        return PLAYBACK_FOREIGN;
    uint32_t signature[3];
    memcpy(signature, frame + ETHER_HDR_LEN + signature_place(packet_bytes), sizeof signature);
    *number = signature[0];
    *time = signature[1];
    if (signature[2] == signature_check(stamper, *number, *time))
        return is_as_sent(playback, stamper, frame, length, signature) ? PLAYBACK_INTACT
                                                                       : PLAYBACK_CORRUPTED;
    uint64_t found = digest(frame, ETHER_HDR_LEN + packet_bytes);
    return bsearch(&found, playback->unsigned_digests, playback->unsigned_count, sizeof found,
                   ascending)
               ? PLAYBACK_UNSIGNED
               : PLAYBACK_FOREIGN;
}
