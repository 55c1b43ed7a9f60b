/* That the modelled NIC is as strict as a real one, and what the PCI path makes of it. */
#include "unit.h"

#include <err.h>
#include <sys/wait.h>

#include <rte_thash.h>

#include "common/random.h"
#include "model_tester.h"

enum { CORES = 4, RING = 4096 };

static struct tester tester;
static const struct port *const in = &tester.ports[SIDE_IN], *const out = &tester.ports[SIDE_OUT];

static void send_bursts(size_t bursts, size_t worker)
{
    const struct pacer *pacer = &tester.workers[worker].streams[0]->pacer;
    for (uint64_t end = pacer->sent + bursts * BATCH; pacer->sent < end;)
        stream_send(tester.workers[worker].streams[0], rte_rdtsc(), &tester.clock);
}

static void await_wire(void)
{
    while ((double)(rte_rdtsc() - tester.start) < in->wire.free_at + 1e-3 * tester.ticks_per_s)
        rte_pause();
}

static json_int_t port_count(const json_t *report, const char *name)
{
    return json_get_count(json_array_get(json_object_get(report, "ports"), SIDE_OUT), name);
}

static void frames_spread_by_the_toeplitz_hash_and_buffers_come_back_late(void **state)
{
    (void)state;
    uint8_t key[40] __rte_aligned(4);
    uint64_t seed = 0;
    for (size_t i = 0; i < sizeof key; i++)
        key[i] = (uint8_t)random_next(&seed);
    assert_true(prepare_stream(&tester) && in->fast_free && in->rss);
    send_bursts(4, 0);
    await_wire();
    const struct stream *stream = tester.workers[0].streams[0];
    uint64_t arrived = 0;
    for (uint16_t queue = 0; queue < out->queues; queue++)
        for (struct rte_mbuf *frame; rte_eth_rx_burst(out->id, queue, &frame, 1); arrived++) {
            uint32_t words[3];
            memcpy(words, rte_pktmbuf_mtod_offset(frame, void *, 26), sizeof words);
            uint32_t input[] = {be32toh(words[0]), be32toh(words[1]), be32toh(words[2])};
            assert_int_equal(rte_softrss(input, 3, key) % CORES, queue);
            rte_pktmbuf_free(frame);
        }
    assert_int_equal(arrived, stream->pacer.sent);
    assert_int_equal(rte_mempool_in_use_count(stream->pool), arrived);
}

static void all_senders_are_told_apart_and_what_overflows_is_counted(void **state)
{
    (void)state;
    assert_true(prepare_stream(&tester));
    for (size_t round = 0; round < 10; round++)
        for (size_t worker = 0; worker < CORES; worker++)
            send_bursts(7, worker);
    await_wire();
    trial_drain(&tester, 2000000, 0);
    json_auto_t *report = trial_report(&tester);
    const json_t *stream = json_array_get(json_object_get(report, "streams"), 0);
    const json_t *back = json_array_get(json_object_get(stream, "returns"), 0);
    assert_in_range(json_get_count(back, "received"), CORES * RING, CORES * (RING + 1024));
    assert_int_equal(json_get_count(back, "received") + port_count(report, "missed"),
                     json_get_count(stream, "sent"));
    assert_int_equal(json_get_count(back, "reordered") + port_count(report, "stray"), 0);
}

static int status_after_sending(struct rte_mbuf *frame)
{
    int status;
    if (!fork()) {
        rte_eth_tx_burst(in->id, tester.workers[0].streams[0]->queue, &frame, 1);
        _exit(0);
    }
    wait(&status);
    return WEXITSTATUS(status);
}

static void fast_free_takes_no_second_pool_and_no_second_reference(void **state)
{
    (void)state;
    struct rte_mbuf *own = rte_pktmbuf_alloc(tester.workers[0].streams[0]->pool);
    assert_int_equal(status_after_sending(own), 0);
    assert_int_equal(status_after_sending(rte_pktmbuf_alloc(in->pools[0])), EXIT_FAILURE);
    rte_mbuf_refcnt_update(own, 1);
    assert_int_equal(status_after_sending(own), EXIT_FAILURE);
}

int main(void)
{
    if (!open_models(&tester, CORES, "{\"link_bps\": 1e11}"))
        errx(EXIT_FAILURE, "%s", failure_message());
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(frames_spread_by_the_toeplitz_hash_and_buffers_come_back_late),
        cmocka_unit_test(all_senders_are_told_apart_and_what_overflows_is_counted),
        cmocka_unit_test(fast_free_takes_no_second_pool_and_no_second_reference),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
