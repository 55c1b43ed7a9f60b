#include "playback.h"

#include "common/memory.h"
#include "packet/checksum.h"
#include "packet/recording.h"
#include "packet/rewrite.h"

enum { FETCHED_AHEAD = 16 /* frames */, INDEXED_AHEAD_BYTES = 4096, CACHE_LINE_BYTES = 64 };

static bool is_sound(struct recorded_packet packet, size_t bytes_left)
{
    return recorded_bytes(packet.length) + RECORDING_TAIL_BYTES <= bytes_left &&
           packet.length >= IPV4_HEADER_BYTES &&
           packet.length <= FRAME_BYTES_MAX - ETHER_HDR_LEN - FCS_BYTES &&
           MAX(packet.signature_at + SIGNATURE_BYTES, packet.checksum_at + 2) <= packet.length;
}

static struct playback_frame frame_of(const uint8_t *bytes, size_t at,
                                      struct recorded_packet packet)
{
    struct playback_frame frame = {.at = at,
                                   .length = MAX(ETH_ZLEN, ETHER_HDR_LEN + packet.length)};
    if (packet.signature_at) {
        frame.checksum_at = ETHER_HDR_LEN + packet.checksum_at;
        frame.signature_at = ETHER_HDR_LEN + packet.signature_at;
        frame.zero_checksum = packet.zero_checksum;
        frame.sum = (uint16_t)~load16(bytes + at + frame.checksum_at);
    }
    return frame;
}

static bool index_packets(struct playback *playback, size_t unsigned_left)
{
    const uint8_t *bytes = playback->memory.data;
    const size_t end = playback->memory.bytes;
    uint64_t time_ns = 0;
    for (size_t i = 0, at = 0, fetched = 0; i < playback->packets; i++) {
        for (; fetched < MIN(end, at + INDEXED_AHEAD_BYTES); fetched += CACHE_LINE_BYTES)
            __builtin_prefetch(bytes + fetched); /* each header says where the next one is */
        struct recorded_packet packet;
        memcpy(&packet, bytes + at, sizeof packet);
        if (!is_sound(packet, end - at) || (!packet.signature_at && !unsigned_left--))
            return false;
        if (!packet.signature_at)
            known_packets_add(&playback->unsigned_packets, bytes + at,
                              ETHER_HDR_LEN + packet.length);
        playback->frames[i] = frame_of(bytes, at, packet);
        playback->times_ns[i] = time_ns += packet.gap_ns;
        at += recorded_bytes(packet.length);
    }
    return true;
}

/* So that no frame is signed anew while a port still has it. */
static void repeat(struct playback *playback, size_t copies)
{
    const size_t bytes = playback->memory.bytes, packets = playback->packets;
    uint8_t *memory = allocate_huge(MAX(copies * bytes, HUGE_PAGE_BYTES));
    for (size_t copy = 0; copy < copies; copy++) {
        memcpy(memory + copy * bytes, playback->memory.data, bytes);
        for (size_t i = 0; copy && i < packets; i++) {
            playback->frames[copy * packets + i] = playback->frames[i];
            playback->frames[copy * packets + i].at += copy * bytes;
        }
    }
    free(playback->memory.data);
    playback->memory = (struct attachment){memory, copies * bytes};
}

bool playback_load(struct playback *playback, struct attachment recording, const json_t *counts,
                   unsigned senders)
{
    const size_t packets = (size_t)json_get_count(counts, "packets");
    const size_t unsigned_count = (size_t)json_get_count(counts, "unsigned");
    playback_free(playback);
    playback->memory = recording;
    if (!packets || packets > recording.bytes / ETH_ZLEN || unsigned_count > packets)
        return fail("a recording is empty or malformed");
    const size_t copies = packets < (size_t)senders * PLAYBACK_ROUND_MIN
                              ? senders * howmany(PLAYBACK_ROUND_MIN, packets)
                              : 1;
    playback->packets = packets;
    playback->frames = allocate_huge(copies * packets * sizeof *playback->frames);
    playback->times_ns = allocate_huge(packets * sizeof *playback->times_ns);
    playback->unsigned_packets = known_packets_make(unsigned_count);
    if (!index_packets(playback, unsigned_count))
        return fail("a recording is malformed");
    if (copies > 1 || recording.bytes < HUGE_PAGE_BYTES)
        repeat(playback, copies);
    playback->memory.bytes = roundup(playback->memory.bytes, HUGE_PAGE_BYTES);
    playback->count = copies * packets;
    return true;
}

void playback_free(struct playback *playback)
{
    free(playback->memory.data);
    free(playback->frames);
    free(playback->times_ns);
    known_packets_free(&playback->unsigned_packets);
    *playback = (struct playback){0};
}

void playback_address(struct playback *playback, const uint8_t *ethernet)
{
    uint8_t *bytes = playback->memory.data;
    if (memcmp(bytes, ethernet, ETHER_HDR_LEN) != 0)
        for (size_t i = 0; i < playback->count; i++)
            memcpy(bytes + playback->frames[i].at, ethernet, ETHER_HDR_LEN);
}

struct playback_part playback_part(const struct playback *playback, struct share share)
{
    return (struct playback_part){playback, playback->frames + share_start(playback->count, share),
                                  share_of(playback->count, share)};
}

ALWAYS_INLINE uint32_t signature_sum(uint32_t number, uint32_t time, uint32_t check)
{
    return checksum_halves(number) + checksum_halves(time) + checksum_halves(check);
}

ALWAYS_INLINE void sign(const struct playback_frame *frame, uint32_t number, uint32_t time,
                        uint32_t check, uint32_t sum, uint8_t *restrict out)
{
    const uint32_t checksum = checksum_finish(frame->sum + sum);
    uint8_t *signature = out + frame->signature_at;
    store16(out + frame->checksum_at, checksum ? checksum : frame->zero_checksum);
    store32(signature, number);
    store32(signature + 4, time);
    store32(signature + 8, check);
}

FOR_EACH_CPU void playback_stamp(const struct playback_part *part, const struct stamper *stamper,
                                 uint64_t first, uint32_t time, size_t count,
                                 const struct playback_frame **frames)
{
    uint32_t checks[BATCH] CACHE_ALIGNED, sums[BATCH] CACHE_ALIGNED;
    for (uint32_t i = 0; i < whole_lanes(count); i++) {
        checks[i] = signature_check(stamper, (uint32_t)first + i, time);
        sums[i] = signature_sum((uint32_t)first + i, time, checks[i]);
    }
    uint8_t *const bytes = part->whole->memory.data, unused[SIGNATURE_BYTES];
    const struct playback_frame *const end = part->frames + part->count;
    const struct playback_frame *frame = part->frames + first % part->count;
    for (uint32_t i = 0; i < count; i++) {
        if (end - frame > FETCHED_AHEAD) {
            const struct playback_frame *later = frame + FETCHED_AHEAD;
            __builtin_prefetch(bytes + later->at + later->checksum_at, 1);
            __builtin_prefetch(bytes + later->at + later->signature_at + SIGNATURE_BYTES - 1, 1);
        }
        sign(frame, (uint32_t)first + i, time, checks[i], sums[i],
             frame->signature_at ? bytes + frame->at : unused);
        frames[i] = frame;
        frame = frame + 1 == end ? part->frames : frame + 1;
    }
}

/* A link may pad a short frame or not, so only the packet, which ends at `end`, is compared. The
 * sender may be signing the original meanwhile, but those bytes are replaced here. */
static enum outcome compare(const uint8_t *bytes, const struct playback_frame *frame, int family,
                            const uint8_t *data, size_t end, const uint32_t signature[3])
{
    uint8_t expected[FRAME_BYTES_MAX], found[FRAME_BYTES_MAX];
    if (MAX(end, ETH_ZLEN) != frame->length || !frame->signature_at)
        return OUTCOME_CORRUPTED;
    memcpy(expected, bytes + frame->at, frame->length);
    sign(frame, signature[0], signature[1], signature[2],
         signature_sum(signature[0], signature[1], signature[2]), expected);
    if (family == 4) {
        expected[IPV4_TTL_AT] = data[IPV4_TTL_AT];
        memcpy(expected + IPV4_CHECKSUM_AT, data + IPV4_CHECKSUM_AT, 2);
        if (!checksum_holds(checksum_add_wide(0, data + ETHER_HDR_LEN, IPV4_HEADER_BYTES)))
            return OUTCOME_CORRUPTED;
    } else {
        expected[IPV6_HOP_LIMIT_AT] = data[IPV6_HOP_LIMIT_AT];
    }
    const size_t length = end - ETHER_HDR_LEN;
    if (memcmp(data + ETHER_HDR_LEN, expected + ETHER_HDR_LEN, length) == 0)
        return OUTCOME_INTACT;
    rewrite_cancel(memcpy(found, data, end), end, family);
    rewrite_cancel(expected, end, family);
    return memcmp(found + ETHER_HDR_LEN, expected + ETHER_HDR_LEN, length) ? OUTCOME_CORRUPTED
                                                                           : OUTCOME_REWRITTEN;
}

bool playback_recognize(const struct playback_part *part, const struct stamper *stamper,
                        uint64_t sent, const uint8_t *frame, size_t length,
                        struct recognition *found)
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
    if (!found->is_signed) {
        found->outcome = known_packets_find(&part->whole->unsigned_packets, frame, end);
        return found->outcome != OUTCOME_CORRUPTED;
    }
    const uint64_t number = sent - (uint32_t)((uint32_t)sent - signature[0]);
    found->outcome = compare(part->whole->memory.data, &part->frames[number % part->count], family,
                             frame, end, signature);
    return true;
}
