#include "receive.h"

#include <netinet/ip_icmp.h>
#include <stdlib.h>

#include <rte_cycles.h>

#include "common/memory.h"

enum { BURSTS_IN_A_TURN = 8 };
enum { SHORT_TURN_BURSTS = 2 }; /* where no other core keeps the link busy meanwhile */
enum { DRIVER_BURST = 32 };     /* ixgbe's vector code returns no more, however many frames wait */

void receiver_reset(struct receiver *receiver, const struct port *port, uint16_t queue,
                    const struct trial_clock *clock)
{
    receiver->port = port;
    receiver->queue = queue;
    receiver->clock = clock;
    receiver->senders = port->queues;
    receiver->stream_count = 0;
    receiver->expects_envelopes = false;
    receiver->sample = NULL;
    receiver->discovery = receiver->answered = receiver->stray = receiver->mangled = 0;
}

/* Only for a link with a speed; no other has a ring that a page fault could fill. */
static uint64_t most_frames(const struct stream *stream)
{
    const struct wire *wire = &stream->port->wire;
    if (wire->ticks_per_byte == 0)
        return 0;
    double link_pps = wire->ticks_per_s / wire->ticks_per_byte /
                      (RTE_ETHER_MIN_LEN - RTE_ETHER_CRC_LEN + WIRE_EXTRA_BYTES);
    return RTE_MIN(stream->pace.frames,
                   (uint64_t)(link_pps * (double)stream->pace.duration_ns / 1e9));
}

void receiver_expect(struct receiver *receiver, const struct stream *stream)
{
    size_t index = receiver->stream_count++;
    if (!receiver->stats[index])
        receiver->stats[index] = allocate(1, sizeof(struct rx_stats));
    receiver->streams[index] = stream;
    receiver->expects_envelopes |= stream->expects_envelope;
    rx_stats_reset(receiver->stats[index], stream, receiver->clock->slots);
    seq_window_reserve(&receiver->stats[index]->window, receiver->senders, most_frames(stream));
}

void receiver_free(struct receiver *receiver)
{
    for (size_t i = 0; i < STREAMS_MAX && receiver->stats[i]; i++) {
        rx_stats_free(receiver->stats[i]);
        free(receiver->stats[i]);
    }
}

const struct rx_stats *receiver_stats(const struct receiver *receiver, const struct stream *stream)
{
    for (size_t i = 0; i < receiver->stream_count; i++)
        if (receiver->streams[i] == stream)
            return receiver->stats[i];
    return NULL;
}

/* A mix of sizes has no one length, so only its type tells an echo from an ICMP error. */
static bool has_headers_of(const struct frame_template *frame, const uint8_t *data, size_t length)
{
    uint8_t differences = length < frame->source_at;
    for (size_t at = ETHER_HDR_LEN; !differences && at < frame->source_at; at++)
        differences = (data[at] ^ frame->bytes[at]) & frame->protected[at];
    const size_t type_at = frame->ports_at - offsetof(struct icmphdr, un);
    return !differences &&
           (frame->has_ports || (length > type_at && data[type_at] == frame->bytes[type_at]));
}

static void handle_other(struct receiver *receiver, struct candidate other, size_t shift)
{
    if (neighbor_is_discovery(other.frame, other.length)) {
        uint8_t reply[NEIGHBOR_REPLY_BYTES_MAX];
        size_t length = neighbor_reply(&receiver->port->identity, other.frame, other.length, reply);
        if (length)
            port_send_copy(receiver->port, receiver->queue, reply, length);
        receiver->discovery++;
        receiver->answered += length > 0;
        return;
    }
    bool mangled = false;
    for (size_t i = 0; i < receiver->stream_count; i++)
        mangled |= has_headers_of(&receiver->streams[i]->stamper.frame, other.frame + shift,
                                  other.length - shift);
    receiver->mangled += mangled;
    receiver->stray++;
}

/* Those of the likeliest sender get the first look. */
static void offer_to_streams(struct receiver *receiver, struct burst *burst, unsigned likeliest)
{
    for (unsigned turn = 0; turn < receiver->senders && burst->count; turn++)
        for (size_t i = (likeliest + turn) % receiver->senders;
             i < receiver->stream_count && burst->count; i += receiver->senders)
            receiver->stray += account_for(receiver->streams[i], receiver->stats[i], burst);
}

static void take_burst(struct receiver *receiver, struct burst *burst, size_t count,
                       uint64_t now_units, unsigned sender)
{
    burst->clock = receiver->clock;
    burst->now_units = now_units;
    burst->count = count;
    burst->dissected = false;
    if (!receiver->expects_envelopes)
        offer_to_streams(receiver, burst, sender);
    for (size_t i = 0; i < burst->count; i++)
        dissect(burst->frames[i].frame, burst->frames[i].length, &burst->dissections[i]);
    burst->dissected = true;
    offer_to_streams(receiver, burst, sender);
    for (size_t i = 0; i < burst->count; i++)
        handle_other(receiver, burst->frames[i], burst->dissections[i].shift);
}

static struct candidate candidate_of(const struct rte_mbuf *frame)
{
    return (struct candidate){rte_pktmbuf_mtod(frame, const uint8_t *), frame->data_len};
}

/* A check word's first byte names the trial and the stream, and in its low bits the sender. */
struct mark {
    size_t at; /* 0 for a capture's, which ends its frame */
    uint8_t of_first_sender;
};

/* A wrong guess only costs time. */
ALWAYS_INLINE unsigned guess_sender(const struct mark *marks, size_t mark_count, unsigned senders,
                                    struct candidate candidate, size_t shift)
{
    for (const struct mark *mark = marks; mark < marks + mark_count; mark++) {
        size_t at = mark->at ? shift + mark->at : candidate.length - sizeof(uint32_t);
        unsigned sender = at < candidate.length ? candidate.frame[at] ^ mark->of_first_sender : ~0U;
        if (sender < senders)
            return sender;
    }
    return 0;
}

/* RSS mixes all senders' frames, and checking is cheap only for many frames of one. */
static void take_by_sender(struct receiver *receiver, struct rte_mbuf *const *frames, size_t count,
                           uint64_t now_units)
{
    const unsigned senders = receiver->senders;
    const size_t mark_count = receiver->stream_count / senders;
    struct mark marks[STREAMS_MAX / WORKERS_MAX] = {0};
    for (size_t i = 0; i < mark_count; i++) {
        const struct stream *stream = receiver->streams[i * senders];
        marks[i] = (struct mark){stream->playback.whole ? 0 : stream->stamper.frame.check_at,
                                 (uint8_t)stream->stamper.check_id};
    }
    /* In a loop of its own, so that the frames' cache misses overlap. */
    uint8_t guesses[BURSTS_TOGETHER_MAX * BATCH];
    struct candidate candidates[BURSTS_TOGETHER_MAX * BATCH];
    struct dissection found;
    found.shift = 0;
    for (size_t i = 0; i < count; i++) {
        candidates[i] = candidate_of(frames[i]);
        rte_prefetch0(candidates[i].frame + marks[0].at);
    }
    for (size_t i = 0; i < count; i++) {
        if (receiver->expects_envelopes)
            dissect(candidates[i].frame, candidates[i].length, &found);
        guesses[i] = (uint8_t)guess_sender(marks, mark_count, senders, candidates[i], found.shift);
    }
    struct burst bursts[WORKERS_MAX];
    uint32_t counts[WORKERS_MAX] = {0};
    for (size_t i = 0; i < count; i++) {
        unsigned sender = guesses[i];
        bursts[sender].frames[counts[sender]++] = candidates[i];
        if (counts[sender] == BATCH) {
            take_burst(receiver, &bursts[sender], BATCH, now_units, sender);
            counts[sender] = 0;
        }
    }
    for (unsigned sender = 0; sender < senders; sender++)
        if (counts[sender])
            take_burst(receiver, &bursts[sender], counts[sender], now_units, sender);
}

static size_t gather(const struct receiver *receiver, struct rte_mbuf **frames, size_t most)
{
    size_t count = 0, got;
    do {
        got = rte_eth_rx_burst(receiver->port->id, receiver->queue, frames + count,
                               (uint16_t)RTE_MIN(most - count, (size_t)BATCH));
        count += got;
    } while (got >= DRIVER_BURST && count + DRIVER_BURST <= most);
    return count;
}

/* DPDK's own call allows for chains and shared buffers frame by frame, at a fifth of our cost. */
static void free_frames(struct rte_mbuf **frames, size_t count)
{
    struct rte_mempool *pool = frames[0]->pool;
    uintptr_t unusual = 0;
    for (size_t i = 0; i < count; i++)
        unusual |= ((uintptr_t)frames[i]->pool ^ (uintptr_t)pool) | (frames[i]->nb_segs ^ 1U) |
                   (rte_mbuf_refcnt_read(frames[i]) ^ 1U) | !RTE_MBUF_DIRECT(frames[i]);
    if (unusual)
        rte_pktmbuf_free_bulk(frames, (unsigned)count);
    for (size_t at = 0; !unusual && at < count; at += BATCH) /* more would pass the cache by */
        rte_mempool_put_bulk(pool, (void **)frames + at,
                             (unsigned)RTE_MIN(count - at, (size_t)BATCH));
}

/* Returns whether more may be waiting. */
static bool receive_some(struct receiver *receiver)
{
    struct rte_mbuf *frames[BURSTS_TOGETHER_MAX * BATCH];
    const size_t most = bursts_together(receiver->port) * receiver->port->kind->burst;
    size_t count = gather(receiver, frames, most);
    if (!count)
        return false;
    const uint64_t now_units = rte_rdtsc_precise() >> receiver->clock->shift;
    if (receiver->sample)
        sample_add(receiver->sample, frames, count, now_units << receiver->clock->shift);
    if (receiver->senders > 1) {
        take_by_sender(receiver, frames, count, now_units);
    } else {
        struct burst burst;
        for (size_t i = 0; i < count; i++)
            burst.frames[i] = candidate_of(frames[i]);
        take_burst(receiver, &burst, count, now_units, 0);
    }
    free_frames(frames, count);
    return count == most;
}

void receiver_poll(struct receiver *receiver)
{
    const struct port *port = receiver->port;
    int turns = port->nic == NIC_DPDK && port->queues == 1 ? SHORT_TURN_BURSTS : BURSTS_IN_A_TURN;
    while (port->kind->receives && turns-- && receive_some(receiver))
        continue;
}
