#include "unit.h"

#include <stdlib.h>

#include "common/memory.h"
#include "packet/checksum.h"
#include "packet/dissect.h"
#include "packet/outer.h"
#include "packet/stamp.h"

enum { STRAY = -1 };

static struct stamper stamper;
static struct address_sets sets;
static uint8_t frame[FRAME_BYTES_MAX + HEAD_BYTES];
static size_t length;

static void make_shaped_frame(int family, struct shape shape, uint32_t number)
{
    struct space space = space_make(family, true);
    address_sets_free(&sets);
    sets.destinations = prefix_set_make(family, (struct prefix[]){space.range, space.range}, 2, 0);
    json_auto_t *packed =
        address_pair_pack(&space.range, family, &(struct sampler_options){.seed = 7, .hits = 1});
    shape_pack(&shape, packed);
    json_object_set_new(packed, "gateway_mac", json_string("02:00:00:00:00:01"));
    assert_true(stamper_prepare(&stamper, packed, &sets, &space, (struct ether_addr){0},
                                (struct share){0, 1}));
    stamper_set_id(&stamper, 1, 0);
    memcpy(frame, stamper.frame.bytes, stamper.frame.length);
    stamp_frames(&stamper, number, number * 77, (void *[]){frame}, 0, 1);
    length = template_size(&stamper.frame, number)->length;
}

static void make_frame(int family, unsigned frame_bytes, uint32_t number)
{
    make_shaped_frame(family, (struct shape){.frame_bytes = frame_bytes}, number);
}

static int outcome_at(const uint8_t *data)
{
    struct signatures signatures = {0};
    uint8_t outcome;
    if (!stamp_recognize(&stamper, data, length, &signatures, 0))
        return STRAY;
    stamp_verify(&stamper, &signatures, &data, 1, &outcome);
    return outcome;
}

static int outcome_of_frame(void)
{
    return outcome_at(frame);
}

/* Works both checksums out from nothing, as their RFCs say. */
static void mend_checksums(void)
{
    const bool ipv4 = stamper.frame.family == 4;
    const size_t l4_at = ipv4 ? 34 : 54, source_at = ipv4 ? 26 : 22;
    const uint8_t protocol = stamper.frame.bytes[ipv4 ? 23 : 20];
    uint8_t *field = frame + l4_at + (protocol == 17 ? 6 : protocol == 6 ? 16 : 2);
    frame[length] = 0;
    store16(field, 0);
    uint32_t sum = checksum_add(0, frame + l4_at, (length - l4_at + 1) & ~1UL);
    if (protocol != 1)
        sum = checksum_add(sum + htobe16(protocol) + htobe16((uint16_t)(length - l4_at)),
                           frame + source_at, l4_at - source_at);
    store16(field, checksum_finish(sum) || protocol != 17 ? checksum_finish(sum) : 0xffff);
    if (ipv4) {
        store16(frame + 24, 0);
        store16(frame + 24, checksum_finish(checksum_add(0, frame + 14, 20)));
    }
}

static bool is_in_signature(size_t at)
{
    return at - stamper.frame.number_at < 8 || at - stamper.frame.check_at < 4;
}

/* With the checksums mended. Bits count from the lowest of each byte. */
static int outcome_of_change(size_t bit)
{
    const struct frame_template *sent = &stamper.frame;
    const size_t at = bit / 8;
    const bool ipv4 = sent->family == 4;
    if (is_in_signature(at))
        return STRAY;
    if (at - sent->source_at < (ipv4 ? 8U : 32U) || at - sent->ports_at < 4)
        return OUTCOME_TRANSLATED;
    if (at - sent->l4_checksum_at < 2 || (ipv4 ? at == 22 || at == 24 || at == 25 : at == 21))
        return OUTCOME_INTACT;
    bool rewritable = ipv4 ? at == 15 || at == 18 || at == 19 || bit == 20 * 8 + 6
                           : at < 18 && (at > 14 || bit % 8 < 4);
    return rewritable ? OUTCOME_REWRITTEN : OUTCOME_CORRUPTED;
}

static void flip_every_bit(int family, struct shape shape, uint32_t number)
{
    static uint8_t sent[sizeof frame];
    make_shaped_frame(family, shape, number);
    assert_int_equal(outcome_of_frame(), OUTCOME_INTACT);
    memcpy(sent, frame, length);
    for (size_t bit = 8 * ETHER_HDR_LEN; bit < 8 * length; bit++) {
        frame[bit / 8] ^= 1U << bit % 8;
        bool has_no_checksum = family == 6 && (bit / 8 < 18 || bit / 8 == 21);
        assert_int_equal(outcome_of_frame(), has_no_checksum || is_in_signature(bit / 8)
                                                 ? outcome_of_change(bit)
                                                 : OUTCOME_CORRUPTED);
        mend_checksums();
        assert_int_equal(outcome_of_frame(), outcome_of_change(bit));
        memcpy(frame, sent, length);
    }
}

static void every_flipped_bit_is_noticed_with_and_without_mended_checksums(void **state)
{
    (void)state;
    for (int family = 4; family <= 6; family += 2)
        for (int protocol = 0; protocol < PROTOCOL_COUNT; protocol++) {
            unsigned least = shape_least_bytes(protocol, family);
            uint64_t flows = protocol > PROTOCOL_ICMP;
            flip_every_bit(family, (struct shape){protocol, least, .flows = flows}, UINT32_MAX);
            flip_every_bit(family, (struct shape){protocol, least + 1, .flows = 1000}, 123456);
            flip_every_bit(family, (struct shape){protocol, 1518, .flows = flows}, 7);
            for (uint32_t number = 4; number <= 6; number++)
                flip_every_bit(family, (struct shape){protocol, 1518, true, .flows = flows},
                               number);
        }
}

static void a_translated_frame_with_damage_is_corrupted(void **state)
{
    (void)state;
    for (int family = 4; family <= 6; family += 2) {
        make_frame(family, 200, 9);
        frame[stamper.frame.source_at] ^= 1;
        mend_checksums();
        assert_int_equal(outcome_of_frame(), OUTCOME_TRANSLATED);
        store16(frame + stamper.frame.l4_checksum_at, 0);
        assert_int_equal(outcome_of_frame(), OUTCOME_CORRUPTED);
        for (size_t at = stamper.frame.check_at + 4U; at < length; at++) {
            frame[at] ^= 1;
            mend_checksums();
            assert_int_equal(outcome_of_frame(), OUTCOME_CORRUPTED);
            frame[at] ^= 1;
        }
    }
}

static void a_forwarded_frame_is_intact(void **state)
{
    (void)state;
    for (uint32_t number = 0; number < 2000; number++) {
        make_frame(4, 64, number);
        frame[IPV4_TTL_AT] -= number % 64;
        mend_checksums();
        assert_int_equal(outcome_of_frame(), OUTCOME_INTACT);
    }
}

static void each_frame_of_a_batch_is_as_if_alone_and_has_its_own_outcome(void **state)
{
    (void)state;
    enum { COUNT = 45, FIRST = 1000 };
    static uint8_t frames[COUNT][IMIX_LARGEST_BYTES];
    for (int variant = 0; variant < 4 * PROTOCOL_COUNT; variant++) {
        const int family = variant & 1 ? 6 : 4, protocol = variant / 4;
        const struct shape shape = {protocol,
                                    variant & 2 ? 1518 : shape_least_bytes(protocol, family),
                                    variant & 2, .flows = protocol ? 7 : 0};
        make_shaped_frame(family, shape, 0);
        void *buffers[COUNT];
        for (size_t i = 0; i < COUNT; i++)
            buffers[i] = memcpy(frames[i], stamper.frame.bytes, stamper.frame.length);
        stamp_frames(&stamper, FIRST, 3, buffers, 0, COUNT);
        struct signatures signatures = {0};
        for (uint32_t i = 0; i < COUNT; i++) {
            stamp_frames(&stamper, FIRST + i, 3, (void *[]){frame}, 0, 1);
            length = template_size(&stamper.frame, FIRST + i)->length;
            mend_checksums();
            assert_memory_equal(frames[i], frame, length);
            frame[length] = (uint8_t)length;
            assert_true(stamp_recognize(&stamper, frames[i], length, &signatures, i));
            frames[i][stamper.frame.source_at] ^= i % 7 == 2;
        }
        uint8_t outcomes[COUNT];
        stamp_verify(&stamper, &signatures, (const uint8_t *const *)buffers, COUNT, outcomes);
        for (size_t i = 0; i < COUNT; i++)
            assert_int_equal(outcomes[i], i % 7 == 2 ? OUTCOME_CORRUPTED : OUTCOME_INTACT);
    }
}

/* Whether the receiver would count that frame, which is `length` bytes once it is bare. */
static bool is_good_in(const uint8_t *whole, size_t bytes, const struct envelope *expected)
{
    struct dissection found;
    dissect(whole, bytes, &found);
    return !found.damaged && envelopes_are_equal(&found.envelope, expected) &&
           bytes - found.shift == length && outcome_at(whole + found.shift) > OUTCOME_CORRUPTED;
}

static void damage_inside_a_tunnel_and_under_its_checksums_is_noticed(void **state)
{
    (void)state;
    for (int family = 4; family <= 6; family += 2)
        for (enum tunnel tunnel = 0; tunnel < (family == 4 ? TUNNEL_SRV6 : TUNNEL_COUNT);
             tunnel++) {
            struct space space = space_make(family, true);
            struct encapsulation around =
                encapsulation_make((uint16_t[]){7, 4094}, tunnel, &space, SIDE_OUT);
            struct envelope expected = envelope_of(&around, family);
            struct outer_headers outer;
            make_frame(family, 91, 0);
            outer_build(&outer, &around, &stamper.frame);
            size_t bytes = outer_fill(&outer, &stamper.frame, frame);
            stamp_frames(&stamper, 3, 4, (void *[]){frame}, outer.shift, 1);
            outer_finish(&outer, &stamper.frame, 3, (void *[]){frame}, 0, 1);
            assert_true(is_good_in(frame, bytes, &expected));
            size_t from = (size_t)outer.shift + stamper.frame.source_at;
            if (outer.udp_at && family == 6)
                from = outer.udp_at - 32U;
            bool has_ipv4_header = family == 4 && tunnel && tunnel != TUNNEL_MPLS;
            for (size_t at = 0; at < bytes; at++) {
                frame[at] ^= 2;
                if (at >= from || at == 15 || at == 19 || (has_ipv4_header && at - 22 < 20))
                    assert_false(is_good_in(frame, bytes, &expected));
                frame[at] ^= 2;
            }
        }
}

static void flows_get_all_pairs_of_ports_before_any_twice(void **state)
{
    (void)state;
    struct shape shape = {.flows = 1, .source_ports = {65000, 536}, .destination_ports = {80, 6}};
    struct port_sampler ports = ports_make(&shape, 5);
    static bool seen[536][6];
    for (uint32_t flow = 0; flow < 536 * 6; flow++) {
        uint32_t pairs[BATCH];
        ports_draw(&ports, (uint32_t[BATCH]){flow}, 1, pairs);
        uint32_t source = (be32toh(pairs[0]) >> 16) - 65000, to = (be32toh(pairs[0]) & 0xffff) - 80;
        assert_true(source < 536 && to < 6 && !seen[source][to]);
        seen[source][to] = true;
    }
}

static void changes_of_a_flow_are_counted_also_between_trials(void **state)
{
    (void)state;
    struct flow_table table = {0};
    make_shaped_frame(6, (struct shape){.frame_bytes = 78, .flows = 3}, 0);
    for (uint32_t trial = 1; trial <= 2; trial++) {
        struct flow_changes changes = {0};
        flow_table_begin(&table, 3, 6, trial, false, true);
        assert_int_equal(!!flow_table_find(&table, 4), trial == 2);
        for (uint32_t number = 0; number < 30; number++) {
            frame[stamper.frame.source_at + 31] = (uint8_t)(number % 3 == 0 ? number : trial);
            uint8_t hop = number % 3 && number > 10;
            flow_table_enter(&table, &stamper.frame, &number, (const uint8_t *[]){frame}, &hop, 1,
                             &changes);
        }
        assert_int_equal(changes.retranslations, trial == 1 ? 9 : 12);
        assert_int_equal(changes.next_hop_changes, 2 * trial);
    }
    flow_table_begin(&table, 3, 6, 3, true, true);
    assert_null(flow_table_find(&table, 4));
    flow_table_free(&table);
}

static void frames_of_another_trial_or_stream_are_stray(void **state)
{
    (void)state;
    make_frame(4, 64, 5);
    for (uint32_t trial = 0; trial < 1000; trial++)
        for (unsigned stream = 0; stream < STREAMS_MAX; stream++) {
            stamper_set_id(&stamper, trial, stream);
            assert_int_equal(outcome_of_frame(), trial == 1 && !stream ? OUTCOME_INTACT : STRAY);
        }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_flipped_bit_is_noticed_with_and_without_mended_checksums),
        cmocka_unit_test(each_frame_of_a_batch_is_as_if_alone_and_has_its_own_outcome),
        cmocka_unit_test(a_translated_frame_with_damage_is_corrupted),
        cmocka_unit_test(damage_inside_a_tunnel_and_under_its_checksums_is_noticed),
        cmocka_unit_test(flows_get_all_pairs_of_ports_before_any_twice),
        cmocka_unit_test(changes_of_a_flow_are_counted_also_between_trials),

        cmocka_unit_test(a_forwarded_frame_is_intact),
        cmocka_unit_test(frames_of_another_trial_or_stream_are_stray),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
