/* The checksums of captured packets whose addresses have been folded. */
#include "unit.h"

#include <arpa/inet.h>
#include <netinet/ip.h>

#include "packet/checksum.h"
#include "replay/packet.h"

enum { HEADER_BYTES = 20, ADDRESSES_AT = 12, DATAGRAM_BYTES = 64, FIRST_PART_BYTES = 32 };

static uint8_t packet[HEADER_BYTES + DATAGRAM_BYTES + 1];
static uint8_t *const datagram = packet + HEADER_BYTES;

/* 0 if the whole datagram's checksum is right. */
static uint16_t residue(uint8_t protocol)
{
    uint32_t pseudo_header =
        checksum_add(htons(protocol) + htons(DATAGRAM_BYTES), packet + ADDRESSES_AT, 8);
    return (uint16_t)checksum_finish(
        checksum_add(protocol == IPPROTO_ICMP ? 0 : pseudo_header, datagram, DATAGRAM_BYTES));
}

/* The packet has the datagram's first `bytes`; the rest lies behind it, as if in other fragments.
 */
static struct recorded_packet adapt(uint8_t protocol, size_t checksum_at, uint8_t bytes)
{
    const struct iphdr header = {.version = 4,
                                 .ihl = HEADER_BYTES / 4,
                                 .tot_len = htons(HEADER_BYTES + bytes),
                                 .frag_off = htons(bytes < DATAGRAM_BYTES ? IP_MF : 0),
                                 .ttl = 64,
                                 .protocol = protocol,
                                 .saddr = inet_addr("192.0.2.1"),
                                 .daddr = inet_addr("203.0.113.9")};
    memcpy(packet, &header, sizeof header);
    for (size_t i = 0; i < DATAGRAM_BYTES; i++)
        datagram[i] = (uint8_t)(7 * i);
    memset(datagram + checksum_at, 0, 2);
    memcpy(datagram + checksum_at, &(uint16_t){residue(protocol)}, 2);

    struct space space = space_make(4, true);
    struct recorded_packet recorded = {.length = HEADER_BYTES + bytes};
    assert_null(packet_adapt(packet, &space, &recorded));
    assert_memory_equal(packet + ADDRESSES_AT, ((uint8_t[]){252, 0, 0, 32, 252, 176, 7, 16}), 8);
    assert_int_equal(checksum_finish(checksum_add(0, packet, HEADER_BYTES)), 0);
    return recorded;
}

static void whole_and_fragmented_datagrams_keep_valid_checksums(void **state)
{
    (void)state;
    static const uint8_t protocols[][2] = {{IPPROTO_UDP, 6}, {IPPROTO_TCP, 16}, {IPPROTO_ICMP, 2}};
    for (size_t i = 0; i < 3; i++) {
        uint8_t protocol = protocols[i][0], checksum_at = protocols[i][1];
        assert_int_not_equal(adapt(protocol, checksum_at, DATAGRAM_BYTES).signature_at, 0);
        assert_int_equal(residue(protocol), 0);
        assert_int_equal(adapt(protocol, checksum_at, FIRST_PART_BYTES).signature_at, 0);
        assert_int_equal(residue(protocol), 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(whole_and_fragmented_datagrams_keep_valid_checksums)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
