#include "unit.h"

#include <stdlib.h>

#include "common/memory.h"
#include "packet/checksum.h"
#include "packet/stamp.h"

enum outcome { INTACT, CORRUPTED, STRAY };

static struct stamper stamper;
static struct prefix_set destinations;
static uint8_t frame[FRAME_BYTES_MAX + HEAD_BYTES];

static size_t length;

static void make_shaped_frame(int family, struct shape shape, uint32_t number)
{
    struct space space = space_make(family, true);
    prefix_set_free(&destinations);
    destinations = prefix_set_make(family, (struct prefix[]){space.range, space.range}, 2, 0);
    json_auto_t *packed =
        address_pair_pack(&space.range, family, &(struct sampler_options){.seed = 7, .hits = 1});
    shape_pack(&shape, packed);
    json_object_set_new(packed, "gateway_mac", json_string("02:00:00:00:00:01"));
    assert_true(stamper_prepare(&stamper, packed, &destinations, &space, (struct ether_addr){0},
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

static enum outcome outcome_of_frame(void)
{
    struct signatures signatures = {0};
    bool intact;
    if (!stamp_recognize(&stamper, frame, length, &signatures, 0))
        return STRAY;
    stamp_verify(&stamper, &signatures, (const uint8_t *[]){frame}, 1, &intact);
    return intact ? INTACT : CORRUPTED;
}

static enum outcome expected_outcome(int family, size_t at)
{
    if (at < 2 * ETHER_ADDR_LEN || (family == 6 && at == IPV6_HOP_LIMIT_AT))
        return INTACT;
    return at - stamper.frame.number_at < 8 || at - stamper.frame.check_at < 4 ? STRAY : CORRUPTED;
}

static void flip_every_bit(int family, struct shape shape, uint32_t number)
{
    make_shaped_frame(family, shape, number);
    assert_int_equal(outcome_of_frame(), INTACT);
    for (size_t bit = 0; bit < 8 * length; bit++) {
        frame[bit / 8] ^= 1U << bit % 8;
        assert_int_equal(outcome_of_frame(), expected_outcome(family, bit / 8));
        frame[bit / 8] ^= 1U << bit % 8;
    }
}

static void every_flipped_bit_is_noticed(void **state)
{
    (void)state;
    for (int family = 4; family <= 6; family += 2)
        for (int protocol = PROTOCOL_UDP; protocol <= PROTOCOL_ICMP; protocol++) {
            unsigned least = shape_least_bytes(protocol, family);
            flip_every_bit(family, (struct shape){protocol, least, false, 0, 0}, UINT32_MAX);
            flip_every_bit(family, (struct shape){protocol, least + 1, false, 1000, 0}, 123456);
            flip_every_bit(family, (struct shape){protocol, 1518, false, 0, 0}, 7);
            for (uint32_t number = 4; number <= 6; number++)
                flip_every_bit(family, (struct shape){protocol, 1518, true, 0, 0}, number);
        }
}

static void a_forwarded_frame_is_intact(void **state)
{
    (void)state;
    for (uint32_t number = 0; number < 2000; number++) {
        make_frame(4, 64, number);
        frame[IPV4_TTL_AT] -= number % 64;
        memset(frame + IPV4_CHECKSUM_AT, 0, 2);
        uint16_t checksum = (uint16_t)checksum_finish(checksum_add(0, frame + ETHER_HDR_LEN, 20));
        memcpy(frame + IPV4_CHECKSUM_AT, &checksum, 2);
        assert_int_equal(outcome_of_frame(), INTACT);
    }
}

static void frames_of_another_trial_or_stream_are_stray(void **state)
{
    (void)state;
    make_frame(4, 64, 5);
    for (uint32_t trial = 0; trial < 1000; trial++)
        for (unsigned stream = 0; stream < STREAMS_MAX; stream++) {
            stamper_set_id(&stamper, trial, stream);
            assert_int_equal(outcome_of_frame(), trial == 1 && !stream ? INTACT : STRAY);
        }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_flipped_bit_is_noticed),
        cmocka_unit_test(a_forwarded_frame_is_intact),
        cmocka_unit_test(frames_of_another_trial_or_stream_are_stray),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
