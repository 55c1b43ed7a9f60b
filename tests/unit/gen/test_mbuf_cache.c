/* The mbuf cache, between a pool and a port that keeps sent buffers for a while. */
#include "unit.h"

#include <stddef.h>
#include <string.h>

#include "common/memory.h"
#include "common/random.h"
#include "tx/mbuf_cache.h"

enum { BUFFERS = 4095, RING = 1024, NIC_BURST = 32, FRAMES = 200000 };

static struct buffer {
    uint32_t packet, tag;
    bool in_port;
} buffers[BUFFERS];

static struct rig {
    struct mbuf_cache cache;
    void *pool[BUFFERS]; /* the last one put is the first one got, as in a pool's cache */
    size_t pooled;
    struct buffer *ring[RING + BATCH];
    size_t head, tail;
    uint32_t packets, number;
    uint64_t copies;
} rig;

static void start(uint32_t packets, uint32_t first)
{
    rig = (struct rig){.packets = packets, .number = first, .pooled = BUFFERS};
    for (size_t i = 0; i < BUFFERS; i++) {
        buffers[i] = (struct buffer){.packet = UINT32_MAX, .tag = MBUF_CACHE_NO_TAG};
        rig.pool[i] = &buffers[i];
    }
    rig.pooled -= mbuf_cache_slots(packets);
    mbuf_cache_fill(&rig.cache, mbuf_cache_slots(packets), offsetof(struct buffer, tag),
                    &rig.pool[rig.pooled]);
}

/* Makes `count` frames, of which the port takes the first `taken`. */
static void send_burst(size_t count, size_t taken)
{
    void *burst[BATCH];
    uint32_t misses[BATCH];
    rig.pooled -= count;
    memcpy(burst, &rig.pool[rig.pooled], count * sizeof *burst);
    size_t copies = mbuf_cache_exchange(&rig.cache, rig.number, burst, count, misses);
    for (size_t i = 0; i < copies; i++)
        ((struct buffer *)burst[misses[i]])->packet = (rig.number + misses[i]) % rig.packets;
    for (uint32_t i = 0; i < count; i++) {
        struct buffer *buffer = burst[i];
        assert_int_equal(buffer->packet, (rig.number + i) % rig.packets);
        assert_false(buffer->in_port);
        buffer->in_port = i < taken;
        if (buffer->in_port)
            rig.ring[rig.head++ % COUNT_OF(rig.ring)] = buffer;
        else
            rig.pool[rig.pooled++] = buffer;
    }
    rig.copies += copies;
    rig.number += (uint32_t)taken;
}

static void free_all_but(size_t kept)
{
    while (rig.head - rig.tail > kept) {
        struct buffer *buffer = rig.ring[rig.tail++ % COUNT_OF(rig.ring)];
        buffer->in_port = false;
        rig.pool[rig.pooled++] = buffer;
    }
}

static void assert_no_buffer_is_lost(void)
{
    free_all_but(0);
    void *held[MBUF_CACHE_SLOTS_MAX];
    size_t count = mbuf_cache_flush(&rig.cache, held);
    assert_int_equal(rig.pooled + count, BUFFERS);
    memcpy(&rig.pool[rig.pooled], held, count * sizeof *held);
    bool seen[BUFFERS] = {0};
    for (size_t i = 0; i < BUFFERS; i++) {
        ptrdiff_t index = (struct buffer *)rig.pool[i] - buffers;
        assert_false(seen[index]);
        seen[index] = true;
    }
}

static const uint32_t captures[] = {1, 2, 81, BATCH - 1, BATCH, 449, MBUF_CACHE_SLOTS_MAX};

static void each_frame_has_its_packet_whatever_the_port_does(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (size_t i = 0; i < COUNT_OF(captures); i++) {
        start(captures[i], UINT32_MAX - FRAMES / 2);
        while (rig.head < FRAMES) {
            size_t count = 1 + random_below(&seed, BATCH);
            send_burst(count, random_below(&seed, 4) ? count : random_below(&seed, count));
            free_all_but(random_below(&seed, 8) ? RING : random_below(&seed, RING));
        }
        assert_no_buffer_is_lost();
    }
}

static void few_frames_are_copied(void **state)
{
    (void)state;
    static const struct {
        size_t burst, kept, copies_max;
    } ports[] = {
        {BATCH, 0, MBUF_CACHE_SLOTS_MAX},
        {1, 0, MBUF_CACHE_SLOTS_MAX},
        {NIC_BURST, RING - NIC_BURST, FRAMES / 10}, /* a buffer may be one burst too late */
    };
    for (size_t i = 0; i < COUNT_OF(captures); i++)
        for (size_t port = 0; port < COUNT_OF(ports); port++) {
            start(captures[i], 0);
            while (rig.head < FRAMES) {
                send_burst(ports[port].burst, ports[port].burst);
                free_all_but(ports[port].kept);
            }
            assert_in_range(rig.copies, captures[i], ports[port].copies_max);
        }
}

static void a_long_capture_gets_no_cache(void **state)
{
    (void)state;
    assert_int_equal(mbuf_cache_slots(MBUF_CACHE_SLOTS_MAX + 1), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_frame_has_its_packet_whatever_the_port_does),
        cmocka_unit_test(few_frames_are_copied),
        cmocka_unit_test(a_long_capture_gets_no_cache),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
