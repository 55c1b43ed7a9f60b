/* Turns a capture's frames into a recording. */
#include <net/ethernet.h>
#include <netinet/in.h>
#include <pcap/pcap.h>
#include <stdlib.h>
#include <sys/param.h>

#include "common/memory.h"
#include "host/ram.h"
#include "packet.h"
#include "replay.h"
#include "segment.h"

enum { FRAMING_BYTES = ETHER_HDR_LEN + ETHER_CRC_LEN, VLAN_TAG_BYTES = 4, NO_TYPE = -1 };
/* At worst a segment has 48 bytes of payload, and 114 of headers. */
enum { BLOCK_BYTES = 256 << 10, SEGMENTS_BYTES_MAX = 4 * TSO_BYTES_MAX };
#define RAM_SHARE_MAX 0.75

static const struct link_type {
    int number;
    unsigned header_bytes;
    int type_at; /* of the EtherType; without one, the IP version tells */
} link_types[] = {
    {DLT_EN10MB, 14, 12},   {DLT_LINUX_SLL, 16, 14}, {DLT_LINUX_SLL2, 20, 0},
    {DLT_RAW, 0, NO_TYPE},  {DLT_IPV4, 0, NO_TYPE},  {DLT_IPV6, 0, NO_TYPE},
    {DLT_NULL, 4, NO_TYPE}, {DLT_LOOP, 4, NO_TYPE},
};

struct reader {
    const struct replay_request *request;
    const struct link_type *link;
    struct replay *replay;
    struct spool *recording;
    int64_t frames, ipv4, ipv6, kept, segmented, segments, padded, untagged;
    struct tally {
        const char *cause;
        int64_t count;
    } left_out[16];
    uint64_t total_frame_bytes;
    int64_t time_ns, recorded_time_ns; /* of this frame, and the latest of any packet kept */
    double memory_bytes_max;
    struct mss_table mss;
    size_t filled; /* of `block`, in which the next packet is put together */
    uint8_t block[BLOCK_BYTES + SEGMENTS_BYTES_MAX];
    uint8_t uncut[TSO_BYTES_MAX];
};

/* Returns 4, 6, or 0 for a frame that is not IP, and sets `*at` to the packet's place. */
static int find_packet(const struct link_type *link, const uint8_t *frame, size_t bytes, size_t *at)
{
    *at = link->header_bytes;
    if (*at >= bytes)
        return 0;
    if (link->type_at == NO_TYPE)
        return frame[*at] >> 4 == 4 || frame[*at] >> 4 == 6 ? frame[*at] >> 4 : 0;
    for (size_t type_at = (size_t)link->type_at; *at <= bytes;
         type_at = *at + 2, *at += VLAN_TAG_BYTES) {
        unsigned type = (unsigned)frame[type_at] << 8 | frame[type_at + 1];
        if (type != ETHERTYPE_VLAN && type != ETH_P_8021AD && type != ETH_P_QINQ1)
            return type == ETHERTYPE_IP ? 4 : type == ETHERTYPE_IPV6 ? 6 : 0;
    }
    return 0;
}

static uint8_t *next_packet(struct reader *reader)
{
    return reader->block + reader->filled + sizeof(struct recorded_packet);
}

/* A time that lies before an earlier packet's counts as that one. */
static uint64_t take_gap_ns(struct reader *reader)
{
    bool is_first = !reader->replay->packets;
    if (!is_first && reader->time_ns <= reader->recorded_time_ns)
        return 0;
    uint64_t gap_ns = is_first ? 0 : (uint64_t)(reader->time_ns - reader->recorded_time_ns);
    reader->recorded_time_ns = reader->time_ns;
    return MIN(gap_ns, RECORDED_GAP_NS_MAX);
}

/* Keeps what lies at next_packet(). Returns NULL, or why it is left out. */
static const char *record_packet(struct reader *reader, size_t length)
{
    struct replay *replay = reader->replay;
    uint8_t *packet = next_packet(reader);
    if (length + FRAMING_BYTES > reader->request->frame_bytes_max)
        return "too_long";
    memset(packet + length, 0, ETH_ZLEN - ETHER_HDR_LEN - IPV4_HEADER_BYTES);
    struct recorded_packet header = {.length = (uint16_t)length};
    const char *refusal = packet_adapt(packet, &reader->request->space, &header);
    if (refusal)
        return refusal;
    header.gap_ns = take_gap_ns(reader);
    memcpy(packet - sizeof header, &header, sizeof header);
    reader->filled += recorded_bytes(length);
    unsigned frame_bytes = MAX(ETHER_MIN_LEN, (unsigned)length + FRAMING_BYTES);
    replay->largest_frame_bytes = MAX(replay->largest_frame_bytes, frame_bytes);
    reader->total_frame_bytes += frame_bytes;
    replay->last_ns += header.gap_ns;
    replay->packets++;
    replay->unsigned_packets += !header.signature_at;
    return NULL;
}

static bool flush(struct reader *reader)
{
    const size_t bytes = reader->filled;
    reader->filled = 0;
    reader->replay->recording.bytes += bytes;
    if (replay_memory_bytes(reader->replay) > reader->memory_bytes_max)
        return fail("its first %jd frames take more than %.0f MB, which is three quarters of the "
                    "memory; keep fewer with editcap -r",
                    (intmax_t)reader->frames, reader->memory_bytes_max / 1e6);
    return spool_write(reader->recording, reader->block, bytes);
}

static const char *record_segments(struct reader *reader, struct segmenter *segmenter)
{
    segmenter->packet = memcpy(reader->uncut, segmenter->packet, segmenter->length);
    for (size_t i = 0; i < segmenter->count; i++) {
        const char *refusal =
            record_packet(reader, segmenter_write(segmenter, i, next_packet(reader)));
        if (refusal)
            return refusal;
    }
    reader->segmented++;
    reader->segments += (int64_t)segmenter->count;
    return NULL;
}

/* TSO may leave the IP header's length 0. The packet then fills its frame. */
static bool lacks_length(const uint8_t *packet, size_t bytes, int family)
{
    if (bytes < IPV4_HEADER_BYTES || packet[0] >> 4 != family)
        return false;
    return family == 4
               ? !get16(packet + 2)
               : !get16(packet + 4) && (packet[6] == IPPROTO_TCP || packet[6] == IPPROTO_HOPOPTS);
}

/* Returns NULL, or why the frame is left out. What the capture cut off is made up with zeros. */
static const char *record_frame(struct reader *reader, const uint8_t *frame,
                                const struct pcap_pkthdr *header)
{
    size_t at;
    int family = find_packet(reader->link, frame, header->caplen, &at);
    if (!family)
        return "not_ip";
    ++*(family == 4 ? &reader->ipv4 : &reader->ipv6);
    if (family != reader->request->space.family)
        return "other_family";
    size_t captured = header->caplen - at;
    bool is_tso = lacks_length(frame + at, captured, family);
    size_t length = is_tso ? MAX(header->len, header->caplen) - at
                           : packet_length(frame + at, captured, family);
    if (!length || length > TSO_BYTES_MAX)
        return "malformed";
    uint8_t *packet = memcpy(next_packet(reader), frame + at, MIN(length, captured));
    if (captured < length)
        memset(packet + captured, 0, length - captured);
    struct segmenter segmenter;
    const char *refusal = segmenter_init(&segmenter, &reader->mss, packet, length,
                                         reader->request->frame_bytes_max - FRAMING_BYTES)
                              ? record_segments(reader, &segmenter)
                          : is_tso ? "malformed"
                                   : record_packet(reader, length);
    reader->kept += !refusal;
    reader->padded += !refusal && captured < length;
    reader->untagged += !refusal && at > reader->link->header_bytes;
    return refusal;
}

/* Causes are literals, so there are no more addresses of them than places in the code. */
static void leave_out(struct reader *reader, const char *cause)
{
    struct tally *tally = reader->left_out;
    while (tally->cause && tally->cause != cause)
        tally++;
    *tally = (struct tally){cause, tally->count + 1};
}

static bool read_frames(struct reader *reader, pcap_t *capture)
{
    struct pcap_pkthdr *header;
    const uint8_t *frame;
    int result;
    while ((result = pcap_next_ex(capture, &header, &frame)) == 1) {
        reader->frames++;
        reader->time_ns = (uint32_t)header->ts.tv_sec * SECOND_NS + (uint32_t)header->ts.tv_usec;
        const char *refusal = record_frame(reader, frame, header);
        if (refusal)
            leave_out(reader, refusal);
        if (reader->filled >= BLOCK_BYTES && !flush(reader))
            return false;
    }
    if (result != PCAP_ERROR_BREAK)
        return fail("frame %jd: %s%s", (intmax_t)reader->frames + 1, pcap_geterr(capture),
                    strstr(pcap_geterr(capture), "different from the type")
                        ? "; libpcap cannot read a file with several link types, so keep one "
                          "interface's frames"
                        : "");
    memset(reader->block + reader->filled, 0, RECORDING_TAIL_BYTES);
    reader->filled += RECORDING_TAIL_BYTES;
    return flush(reader);
}

static json_t *pack_counts(const struct reader *reader)
{
    json_t *left_out = json_object();
    for (const struct tally *tally = reader->left_out; tally->cause; tally++)
        json_add_count(left_out, tally->cause, tally->count);
    json_t *counts =
        json_pack("{s:I, s:I, s:I, s:I, s:I, s:o, s:I, s:I}", "frames", (json_int_t)reader->frames,
                  "ipv4", (json_int_t)reader->ipv4, "ipv6", (json_int_t)reader->ipv6, "kept",
                  (json_int_t)reader->kept, "unsigned",
                  (json_int_t)reader->replay->unsigned_packets, "left_out", left_out, "padded",
                  (json_int_t)reader->padded, "untagged", (json_int_t)reader->untagged);
    if (reader->segmented) {
        json_add_count(counts, "segmented", reader->segmented);
        json_add_count(counts, "segments", reader->segments);
    }
    return counts;
}

bool replay_read(FILE *file, const struct replay_request *request, struct replay *replay,
                 struct spool *recording)
{
    *replay = (struct replay){0};
    char error[PCAP_ERRBUF_SIZE];
    pcap_t *capture =
        pcap_fopen_offline_with_tstamp_precision(file, PCAP_TSTAMP_PRECISION_NANO, error);
    if (!capture) {
        fclose(file);
        return fail("%s: %s; expected a pcap or pcapng file", request->path, error);
    }
    AUTO_FREE struct reader *reader = allocate(1, sizeof *reader);
    reader->request = request;
    reader->replay = replay;
    reader->recording = recording;
    reader->memory_bytes_max = RAM_SHARE_MAX * ram_bytes();
    for (size_t i = 0; i < COUNT_OF(link_types); i++)
        if (link_types[i].number == pcap_datalink(capture))
            reader->link = &link_types[i];
    bool read = reader->link
                    ? read_frames(reader, capture)
                    : fail("its link type is %s; Ethernet, raw IP, loopback and Linux's "
                           "cooked captures can be replayed",
                           pcap_datalink_val_to_description_or_dlt(pcap_datalink(capture)));
    pcap_close(capture);
    replay->counts = pack_counts(reader);
    replay->mean_frame_bytes = (double)reader->total_frame_bytes / (double)replay->packets;
    return read || fail_context("%s", request->path);
}

double replay_memory_bytes(const struct replay *replay)
{
    return (double)(replay->recording.bytes + replay->packets * INDEX_BYTES_PER_PACKET +
                    replay->unsigned_packets * INDEX_BYTES_PER_UNSIGNED);
}
