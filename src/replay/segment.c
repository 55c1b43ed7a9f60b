#include "segment.h"

#include <net/ethernet.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/param.h>

#include "common/file.h"
#include "packet.h"

enum {
    TCP_HEADER_BYTES = 20,
    TCP_SEQUENCE_AT = 4,
    TCP_OFFSET_AT = 12,
    TCP_FLAGS_AT = 13,
    TCP_CWR = 0x80,
    MSS_MIN = 88, /* Linux's, which leaves room after any options */
    JUMBO_HEADER_BYTES = 8,
    JUMBO_OPTION = 0xc2,
};

static size_t ip_header_bytes(int family)
{
    return family == 4 ? IPV4_HEADER_BYTES : IPV6_HEADER_BYTES;
}

static void put16(uint8_t *at, size_t value)
{
    at[0] = (uint8_t)(value >> 8);
    at[1] = (uint8_t)value;
}

/* 0 unless a TCP header follows the plain IP header, or the jumbo option that BIG TCP adds. */
static size_t find_tcp(const uint8_t *packet, size_t length)
{
    if (length < IPV4_HEADER_BYTES + TCP_HEADER_BYTES)
        return 0;
    if (packet[0] == 0x45)
        return packet[9] == IPPROTO_TCP && !(get16(packet + 6) & 0x3fff) ? IPV4_HEADER_BYTES : 0;
    if (packet[0] >> 4 != 6 || length < IPV6_HEADER_BYTES + TCP_HEADER_BYTES)
        return 0;
    const uint8_t *next = packet + IPV6_HEADER_BYTES;
    if (packet[6] == IPPROTO_HOPOPTS && next[0] == IPPROTO_TCP && !next[1] &&
        next[2] == JUMBO_OPTION)
        return IPV6_HEADER_BYTES + JUMBO_HEADER_BYTES;
    return packet[6] == IPPROTO_TCP ? IPV6_HEADER_BYTES : 0;
}

/* The same in both directions. */
static uint64_t connection_hash(const struct segmenter *segmenter)
{
    size_t bytes = family_bits(segmenter->family) / 8;
    const uint8_t *addresses = segmenter->packet + ip_header_bytes(segmenter->family) - 2 * bytes;
    const uint8_t *ports = segmenter->packet + segmenter->tcp_at;
    return bytes_digest(bytes_digest(0, ports, 2), addresses, bytes) +
           bytes_digest(bytes_digest(0, ports + 2, 2), addresses + bytes, bytes);
}

static unsigned announced_mss(const uint8_t *option, const uint8_t *end)
{
    while (option + TCPOLEN_MAXSEG <= end && *option != TCPOPT_EOL) {
        if (*option == TCPOPT_MAXSEG)
            return get16(option + 2);
        option += *option == TCPOPT_NOP ? 1 : MAX(option[1], 2);
    }
    return 0;
}

bool segmenter_init(struct segmenter *segmenter, struct mss_table *table, const uint8_t *packet,
                    size_t length, size_t mtu_max)
{
    size_t tcp_at = find_tcp(packet, length);
    if (!tcp_at || tcp_at + TCP_HEADER_BYTES > length)
        return false;
    const uint8_t *tcp = packet + tcp_at;
    size_t tcp_bytes = 4 * (size_t)(tcp[TCP_OFFSET_AT] >> 4);
    *segmenter =
        (struct segmenter){packet, packet[0] >> 4, tcp_at, tcp_at + tcp_bytes, .length = length};
    if (tcp_bytes < TCP_HEADER_BYTES || segmenter->payload_at > length)
        return false;
    uint64_t hash = connection_hash(segmenter);
    struct mss_slot *slot = &table->slots[hash % MSS_SLOTS];
    size_t headers = ip_header_bytes(segmenter->family) + TCP_HEADER_BYTES;
    bool is_known = slot->mss && slot->connection == hash >> 32;
    if (tcp[TCP_FLAGS_AT] & TH_SYN) {
        unsigned mss = announced_mss(tcp + TCP_HEADER_BYTES, tcp + tcp_bytes);
        if (mss >= MSS_MIN && (!is_known || mss < slot->mss))
            *slot = (struct mss_slot){(uint32_t)(hash >> 32), (uint16_t)mss};
        return false;
    }
    size_t mss = MIN(is_known ? slot->mss : ETHERMTU - headers, mtu_max - headers);
    segmenter->segment_payload = mss - (tcp_bytes - TCP_HEADER_BYTES);
    segmenter->count = MAX(1, howmany(length - segmenter->payload_at, segmenter->segment_payload));
    return segmenter->count > 1 || packet_length(packet, length, segmenter->family) != length;
}

size_t segmenter_write(const struct segmenter *segmenter, size_t index, uint8_t *out)
{
    const uint8_t *packet = segmenter->packet;
    size_t done = index * segmenter->segment_payload, ip_bytes = ip_header_bytes(segmenter->family);
    size_t payload =
        MIN(segmenter->segment_payload, segmenter->length - segmenter->payload_at - done);
    uint8_t *tcp = mempcpy(out, packet, ip_bytes);
    uint8_t *end =
        mempcpy(tcp, packet + segmenter->tcp_at, segmenter->payload_at - segmenter->tcp_at);
    end = mempcpy(end, packet + segmenter->payload_at + done, payload);
    if (segmenter->family == 4) {
        put16(out + 2, (size_t)(end - out));
        put16(out + 4, get16(out + 4) + index); /* the ID */
    } else {
        put16(out + 4, (size_t)(end - tcp));
        out[6] = IPPROTO_TCP;
    }
    uint32_t sequence;
    memcpy(&sequence, tcp + TCP_SEQUENCE_AT, sizeof sequence);
    sequence = htobe32(be32toh(sequence) + (uint32_t)done);
    memcpy(tcp + TCP_SEQUENCE_AT, &sequence, sizeof sequence);
    if (index)
        tcp[TCP_FLAGS_AT] &= (uint8_t)~TCP_CWR;
    if (index + 1 < segmenter->count)
        tcp[TCP_FLAGS_AT] &= (uint8_t) ~(TH_FIN | TH_PUSH);
    return (size_t)(end - out);
}
