#include "replay.h"

#include <net/ethernet.h>
#include <netinet/in.h>
#include <pcap/pcap.h>
#include <stdlib.h>
#include <sys/param.h>

#include "common/memory.h"
#include "input/copy.h"
#include "input/note.h"
#include "input/once.h"
#include "input/spool.h"
#include "packet.h"
#include "segment.h"

enum { FRAMING_BYTES = ETHER_HDR_LEN + ETHER_CRC_LEN, VLAN_TAG_BYTES = 4, NO_TYPE = -1 };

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
    FILE *recording;
    struct mss_table *mss;
    size_t packets;
    double total_frame_bytes;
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

/* Returns NULL, or why the packet is left out. A zero byte must follow it. */
static const char *record_packet(struct reader *reader, uint8_t *packet, size_t length)
{
    struct replay *replay = reader->replay;
    if (length + FRAMING_BYTES > reader->request->frame_bytes_max)
        return "too_long";
    struct recorded_packet header = {.length = (uint16_t)length};
    const char *refusal = packet_adapt(packet, &reader->request->space, &header);
    if (refusal)
        return refusal;
    fwrite(&header, sizeof header, 1, reader->recording);
    fwrite(packet, length, 1, reader->recording);
    unsigned frame_bytes = MAX(ETHER_MIN_LEN, (unsigned)length + FRAMING_BYTES);
    replay->largest_frame_bytes = MAX(replay->largest_frame_bytes, frame_bytes);
    reader->total_frame_bytes += frame_bytes;
    reader->packets++;
    json_add_count(replay->counts, "unsigned", !header.signature_at);
    return NULL;
}

static const char *record_segments(struct reader *reader, const struct segmenter *segmenter)
{
    AUTO_FREE uint8_t *segment = allocate(reader->request->frame_bytes_max, 1);
    for (size_t i = 0; i < segmenter->count; i++) {
        size_t length = segmenter_write(segmenter, i, segment);
        segment[length] = 0;
        const char *refusal = record_packet(reader, segment, length);
        if (refusal)
            return refusal;
    }
    json_add_count(reader->replay->counts, "segmented", 1);
    json_add_count(reader->replay->counts, "segments", (int64_t)segmenter->count);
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
    json_t *counts = reader->replay->counts;
    size_t at;
    int family = find_packet(reader->link, frame, header->caplen, &at);
    if (!family)
        return "not_ip";
    json_add_count(counts, family == 4 ? "ipv4" : "ipv6", 1);
    if (family != reader->request->space.family)
        return "other_family";
    size_t captured = header->caplen - at;
    bool is_tso = lacks_length(frame + at, captured, family);
    size_t length = is_tso ? MAX(header->len, header->caplen) - at
                           : packet_length(frame + at, captured, family);
    if (!length || length > TSO_BYTES_MAX)
        return "malformed";
    AUTO_FREE uint8_t *packet = memcpy(allocate(length + 1, 1), frame + at, MIN(length, captured));
    struct segmenter segmenter;
    const char *refusal = segmenter_init(&segmenter, reader->mss, packet, length,
                                         reader->request->frame_bytes_max - FRAMING_BYTES)
                              ? record_segments(reader, &segmenter)
                          : is_tso ? "malformed"
                                   : record_packet(reader, packet, length);
    json_add_count(counts, "kept", !refusal);
    json_add_count(counts, "padded", !refusal && captured < length);
    json_add_count(counts, "untagged", !refusal && at > reader->link->header_bytes);
    return refusal;
}

static bool read_frames(struct reader *reader, pcap_t *capture)
{
    json_t *counts = reader->replay->counts;
    for (int64_t number = 1;; number++) {
        struct pcap_pkthdr *header;
        const uint8_t *frame;
        int result = pcap_next_ex(capture, &header, &frame);
        if (result == PCAP_ERROR_BREAK)
            return true;
        if (result != 1)
            return fail("frame %jd: %s%s", (intmax_t)number, pcap_geterr(capture),
                        strstr(pcap_geterr(capture), "different from the type")
                            ? "; libpcap cannot read a file with several link types, so keep one "
                              "interface's frames"
                            : "");
        if (number > REPLAY_FRAMES_MAX || reader->total_frame_bytes > REPLAY_BYTES_MAX)
            return fail("it has more than %d frames or %d MB; keep the first with editcap -r",
                        REPLAY_FRAMES_MAX, REPLAY_BYTES_MAX >> 20);
        json_add_count(counts, "frames", 1);
        const char *refusal = record_frame(reader, frame, header);
        if (refusal)
            json_add_count(json_object_get(counts, "left_out"), refusal, 1);
    }
}

bool replay_read(FILE *file, const struct replay_request *request, struct replay *replay)
{
    *replay =
        (struct replay){.counts = json_pack("{s:i, s:i, s:i, s:i, s:i, s:{}}", "frames", 0, "ipv4",
                                            0, "ipv6", 0, "kept", 0, "unsigned", 0, "left_out")};
    char error[PCAP_ERRBUF_SIZE];
    pcap_t *capture = pcap_fopen_offline(file, error);
    if (!capture) {
        fclose(file);
        return fail("%s: %s; expected a pcap or pcapng file", request->path, error);
    }
    AUTO_FREE struct mss_table *mss = allocate(1, sizeof *mss);
    struct reader reader = {request, NULL, replay,
                            open_memstream(&replay->recording, &replay->bytes), .mss = mss};
    for (size_t i = 0; i < COUNT_OF(link_types); i++)
        reader.link = link_types[i].number == pcap_datalink(capture) ? &link_types[i] : reader.link;
    bool read = reader.link ? read_frames(&reader, capture)
                            : fail("its link type is %s; Ethernet, raw IP, loopback and Linux's "
                                   "cooked captures can be replayed",
                                   pcap_datalink_val_to_description_or_dlt(pcap_datalink(capture)));
    fclose(reader.recording);
    pcap_close(capture);
    replay->mean_frame_bytes = reader.total_frame_bytes / (double)reader.packets;
    return read || fail_context("%s", request->path);
}

void replay_free(struct replay *replay)
{
    free(replay->recording);
    json_decref(replay->counts);
    *replay = (struct replay){0};
}

static void *load(const void *context)
{
    const struct replay_request *request = context;
    const struct attachment *content = input_unpacked(request->path);
    if (!content)
        return NULL;
    AUTO(replay_free) struct replay replay = {0};
    if (!replay_read(fmemopen(content->data, content->bytes, "r"), request, &replay))
        return NULL;
    struct attachment kept = {replay.recording, replay.bytes};
    replay.recording = NULL;
    if (!spool_adopt(&kept))
        return NULL;
    struct replay *copy = memcpy(allocate(1, sizeof replay), &replay, sizeof replay);
    copy->recording = kept.data;
    json_incref(copy->counts);
    return copy;
}

const struct replay *replay_load(const struct replay_request *request)
{
    return once(load, request, "replay %d %d %u %s", request->space.family, request->space.folded,
                request->frame_bytes_max, request->path);
}

char *replay_note(const struct replay *replay, const char *path)
{
    static const struct {
        const char *member, *words;
    } changes[] = {
        {"not_ip", "left out as not IP"},
        {"other_family", "left out as of the other family"},
        {"not_unicast", "left out as not unicast"},
        {"martian", "left out as martians or inside the lab's links"},
        {"hop_limit", "left out for a TTL below 2"},
        {"options", "left out for IP options or a routing header"},
        {"too_long", "left out as too long for the ports"},
        {"malformed", "left out as malformed"},
        {"segmented", "segmented as by TSO"},
        {"segments", "segments made of them"},
        {"padded", "filled with zeros past the snap length"},
        {"untagged", "sent without their VLAN tags"},
        {"unsigned", "sent with no room for a signature, so only counted"},
    };
    AUTO_FREE char *note = NULL;
    const json_t *left_out = json_object_get(replay->counts, "left_out");
    for (size_t i = 0; i < COUNT_OF(changes); i++)
        note_count(&note, changes[i].words,
                   (size_t)(json_get_count(replay->counts, changes[i].member) +
                            json_get_count(left_out, changes[i].member)));
    return note ? format_text("%s, of %jd frames: %s", path,
                              (intmax_t)json_get_count(replay->counts, "frames"), note)
                : NULL;
}
