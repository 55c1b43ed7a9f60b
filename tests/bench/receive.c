/* receive-bench SENDERS: the nanoseconds that one core takes to receive and check a frame, when
 * that many share the stream and RSS gives it its part of each one's frames. One thread plays all
 * the cores in turn. The same frames are then received again and again, so the model's work is not
 * timed.
 */
#include <err.h>
#include <stdlib.h>
#include <unistd.h>

#include <gsl/gsl_statistics_double.h>
#include <rte_cycles.h>

#include "common/memory.h"
#include "model_tester.h"

enum { FRAMES = 2048, ROUNDS = 500, DRIVER_BURST = 32 };

static struct tester tester;
static struct rte_mbuf *kept[FRAMES + 4096];
static size_t kept_count, given, allowed;

static uint16_t give_kept(void *queue, struct rte_mbuf **frames, uint16_t count)
{
    (void)queue;
    count = (uint16_t)RTE_MIN(RTE_MIN((size_t)count, (size_t)DRIVER_BURST), allowed - given);
    memcpy(frames, kept + given, count * sizeof(void *));
    given += count;
    return count;
}

static void keep_first_queue(const struct port *port)
{
    for (kept_count = 0; kept_count < FRAMES;) {
        for (size_t w = 0; w < tester.worker_count; w++)
            stream_send(tester.workers[w].streams[0], rte_rdtsc(), &tester.clock);
        for (uint16_t queue = 0; queue < port->queues; queue++)
            for (uint16_t got; (got = rte_eth_rx_burst(port->id, queue, kept + kept_count, BATCH));)
                if (queue)
                    rte_pktmbuf_free_bulk(kept + kept_count, got);
                else
                    kept_count += got;
    }
}

/* So that the frames stay as they are. */
static void empty_pool(const struct port *port)
{
    for (void *buffer; rte_mempool_get(port->pools[0], &buffer) == 0;)
        continue;
}

static void count_anew(struct receiver *receiver)
{
    receiver_reset(receiver, receiver->port, 0, &tester.clock);
    for (size_t w = 0; w < tester.worker_count; w++)
        receiver_expect(receiver, tester.workers[w].streams[0]);
}

/* In each turn a busy core finds as many frames as it has sent. */
static double time_kept(const struct port *port)
{
    eth_rx_burst_t own = rte_eth_fp_ops[port->id].rx_pkt_burst;
    rte_eth_fp_ops[port->id].rx_pkt_burst = give_kept;
    uint64_t start = rte_rdtsc_precise();
    for (given = 0; given < kept_count;) {
        allowed = RTE_MIN(kept_count, given + bursts_together(port) * BATCH);
        receiver_poll(&tester.workers[0].receivers[SIDE_OUT]);
    }
    double ticks = (double)(rte_rdtsc_precise() - start);
    rte_eth_fp_ops[port->id].rx_pkt_burst = own;
    return ticks / tester.ticks_per_s * 1e9 / (double)kept_count;
}

int main(int argc, char **argv)
{
    if (argc != 2 || !open_models(&tester, strtoul(argv[1], NULL, 10), "{\"link_bps\": 1.6e12}") ||
        !prepare_stream(&tester))
        errx(EXIT_FAILURE, "usage: receive-bench SENDERS; %s", failure_message());
    double ns[ROUNDS];
    struct receiver *receiver = &tester.workers[0].receivers[SIDE_OUT];
    keep_first_queue(receiver->port);
    for (size_t round = 0; round < ROUNDS; round++) {
        empty_pool(receiver->port);
        count_anew(receiver);
        ns[round] = time_kept(receiver->port);
        uint64_t received = 0;
        for (size_t i = 0; i < receiver->stream_count; i++)
            received += receiver->stats[i]->window.received;
        if (received != kept_count)
            errx(EXIT_FAILURE, "%ju of %zu frames were intact", (uintmax_t)received, kept_count);
    }
    printf("%.2f\n", gsl_stats_median(ns, 1, ROUNDS));
    return EXIT_SUCCESS;
}
