/* A capture's packets are signed where they lie, so none may come up again while a port has it. */
#include "unit.h"

#include "common/memory.h"
#include "packet/recording.h"
#include "tx/playback.h"

enum { PACKET_BYTES = 47, MARK_AT = ETHER_HDR_LEN + 12 };

static struct playback playback;
static struct stamper stamper = {.frame = {.family = 6, .ip_length_at = ETHER_HDR_LEN + 4}};

static bool load(size_t packets, size_t packet_bytes, unsigned senders, size_t missing_bytes)
{
    const size_t step = recorded_bytes(packet_bytes), bytes = packets * step + RECORDING_TAIL_BYTES;
    uint8_t *data = memset(allocate_huge(bytes), 0, bytes);
    for (uint32_t i = 0; i < packets; i++) {
        struct recorded_packet header = {(uint16_t)packet_bytes, 20,
                                         (uint16_t)signature_place(packet_bytes), 0, i > 0};
        memcpy(data + i * step, &header, sizeof header);
        store16(data + i * step + stamper.frame.ip_length_at,
                htobe16((uint16_t)(packet_bytes - IPV6_HEADER_BYTES)));
        store32(data + i * step + MARK_AT, i);
    }
    json_auto_t *counts = json_pack("{s:I}", "packets", (json_int_t)packets);
    return playback_load(&playback, (struct attachment){data, bytes - missing_bytes}, counts,
                         senders);
}

static uint8_t *stamp(const struct playback_part *part, uint64_t number)
{
    const struct playback_frame *frame;
    playback_stamp(part, &stamper, number, 5, 1, &frame);
    return (uint8_t *)playback.memory.data + frame->at;
}

static void senders_play_every_packet_in_order_and_never_share_one(void **state)
{
    (void)state;
    static const size_t counts[] = {1, 81, 4095, 4096, 3 * 4096 - 1, 3 * 4096 + 2};
    for (size_t c = 0; c < COUNT_OF(counts); c++)
        for (unsigned senders = 1; senders <= 3; senders += 2) {
            assert_true(load(counts[c], PACKET_BYTES, senders, 0));
            size_t played = 0;
            for (unsigned sender = 0; sender < senders; sender++) {
                struct playback_part part =
                    playback_part(&playback, (struct share){sender, senders});
                assert_true(part.count >= PLAYBACK_ROUND_MIN);
                for (size_t number = 0; number < part.count; number++) {
                    uint8_t *frame = stamp(&part, number);
                    assert_int_equal(load32(frame + MARK_AT), played++ % counts[c]);
                    assert_int_equal(frame[MARK_AT + 4]++, 0);
                }
            }
            assert_int_equal(played % counts[c], 0);
        }
    playback_free(&playback);
}

static void the_order_and_the_check_hold_past_two_to_the_32(void **state)
{
    (void)state;
    assert_true(load(5000, 61, 1, 0));
    struct playback_part part = playback_part(&playback, (struct share){0, 1});
    const uint64_t end = (UINT64_C(1) << 32) + 3;
    for (uint64_t number = end - 6; number < end; number++) {
        uint8_t frame[ETHER_HDR_LEN + 61];
        memcpy(frame, stamp(&part, number), sizeof frame);
        assert_int_equal(load32(frame + MARK_AT), number % 5000);
        struct recognition found;
        assert_true(playback_recognize(&part, &stamper, end, frame, sizeof frame, &found));
        assert_true(found.is_signed && found.outcome == OUTCOME_INTACT);
        frame[sizeof frame - 1] ^= 1;
        assert_true(playback_recognize(&part, &stamper, end, frame, sizeof frame, &found));
        assert_int_equal(found.outcome, OUTCOME_CORRUPTED);
    }
    playback_free(&playback);
}

static void a_recording_that_is_cut_short_is_refused(void **state)
{
    (void)state;
    for (size_t missing = 1; missing < 200; missing++)
        assert_false(load(3, PACKET_BYTES, 1, missing));
    playback_free(&playback);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(senders_play_every_packet_in_order_and_never_share_one),
        cmocka_unit_test(the_order_and_the_check_hold_past_two_to_the_32),
        cmocka_unit_test(a_recording_that_is_cut_short_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
