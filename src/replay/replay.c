#include "replay.h"

#include <net/ethernet.h>
#include <pcap/pcap.h>
#include <stdlib.h>
#include <sys/param.h>

#include "common/memory.h"
#include "packet.h"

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

/* Returns NULL, or why the frame is left out. What the capture cut off is made up with zeros. */
static const char *record_frame(struct reader *reader, const uint8_t *frame, size_t bytes)
{
    struct replay *replay = reader->replay;
    size_t at;
    int family = find_packet(reader->link, frame, bytes, &at);
    if (!family)
        return "not_ip";
    json_add_count(replay->counts, family == 4 ? "ipv4" : "ipv6", 1);
    if (family != reader->request->space.family)
        return "other_family";
    size_t length = packet_length(frame + at, bytes - at, family);
    if (!length || length + FRAMING_BYTES > reader->request->frame_bytes_max)
        return length ? "too_long" : "malformed";
    AUTO_FREE uint8_t *packet =
        memcpy(allocate(length + 1, 1), frame + at, MIN(length, bytes - at));
    struct recorded_packet header = {.length = (uint16_t)length};
    const char *refusal = packet_adapt(packet, &reader->request->space, &header);
    if (refusal)
        return refusal;
    fwrite(&header, sizeof header, 1, reader->recording);
    fwrite(packet, length, 1, reader->recording);
    unsigned frame_bytes = MAX(ETHER_MIN_LEN, (unsigned)length + FRAMING_BYTES);
    replay->largest_frame_bytes = MAX(replay->largest_frame_bytes, frame_bytes);
    reader->total_frame_bytes += frame_bytes;
    json_add_count(replay->counts, "kept", 1);
    json_add_count(replay->counts, "unsigned", !header.signature_at);
    return NULL;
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
        const char *refusal = record_frame(reader, frame, header->caplen);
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
        return fail("%s: %s; expected a pcap or pcapng file that is not compressed", request->path,
                    error);
    }
    struct reader reader = {request, NULL, replay,
                            open_memstream(&replay->recording, &replay->bytes), 0};
    for (size_t i = 0; i < COUNT_OF(link_types); i++)
        reader.link = link_types[i].number == pcap_datalink(capture) ? &link_types[i] : reader.link;
    bool read = reader.link ? read_frames(&reader, capture)
                            : fail("its link type is %s; Ethernet, raw IP, loopback and Linux's "
                                   "cooked captures can be replayed",
                                   pcap_datalink_val_to_description_or_dlt(pcap_datalink(capture)));
    fclose(reader.recording);
    pcap_close(capture);
    replay->mean_frame_bytes = reader.total_frame_bytes / json_get_number(replay->counts, "kept");
    return read || fail_context("%s", request->path);
}

void replay_free(struct replay *replay)
{
    free(replay->recording);
    json_decref(replay->counts);
    *replay = (struct replay){0};
}

const struct replay *replay_load(const struct replay_request *request)
{
    static struct replay replay;
    static char *loaded;
    AUTO_FREE char *identity =
        format_text("%d %d %u %s", request->space.family, request->space.folded,
                    request->frame_bytes_max, request->path);
    if (loaded && strcmp(loaded, identity) == 0)
        return &replay;
    replay_free(&replay);
    free(loaded);
    FILE *file = fopen(request->path, "re");
    bool read =
        file ? replay_read(file, request, &replay) : fail("cannot read %s: %m", request->path);
    loaded = read ? format_text("%s", identity) : NULL;
    return read ? &replay : NULL;
}
