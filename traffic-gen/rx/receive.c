#include "receive.h"

#include <stdlib.h>

#include <rte_cycles.h>

#include "common/memory.h"

enum { BURSTS_IN_A_TURN = 8 };
enum { DRIVER_BURST = 32 }; /* ixgbe's vector code returns no more, however many frames wait */

void receiver_reset(struct receiver *receiver, const struct port *port, uint16_t queue,
                    const struct trial_clock *clock)
{
    receiver->port = port;
    receiver->queue = queue;
    receiver->clock = clock;
    receiver->stream_count = 0;
    receiver->expects_envelopes = false;
    receiver->sample = NULL;
    receiver->discovery = receiver->answered = receiver->stray = receiver->mangled = 0;
}

void receiver_expect(struct receiver *receiver, const struct stream *stream)
{
    size_t index = receiver->stream_count++;
    if (!receiver->stats[index])
        receiver->stats[index] = allocate(1, sizeof(struct rx_stats));
    receiver->streams[index] = stream;
    receiver->expects_envelopes |= stream->expects_envelope;
    rx_stats_reset(receiver->stats[index], stream, receiver->clock->slots);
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

static bool has_headers_of(const struct frame_template *frame, const uint8_t *data, size_t length)
{
    uint8_t differences = length < frame->source_at;
    for (size_t at = ETHER_HDR_LEN; !differences && at < frame->source_at; at++)
        differences = (data[at] ^ frame->bytes[at]) & frame->protected[at];
    return !differences;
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

static void offer_to_streams(struct receiver *receiver, struct burst *burst)
{
    for (size_t i = 0; i < receiver->stream_count && burst->count; i++)
        receiver->stray += account_for(receiver->streams[i], receiver->stats[i], burst);
}

static size_t gather(const struct receiver *receiver, struct rte_mbuf **frames)
{
    size_t count = 0, got;
    do {
        got = rte_eth_rx_burst(receiver->port->id, receiver->queue, frames + count,
                               (uint16_t)(BATCH - count));
        count += got;
    } while (got >= DRIVER_BURST && count + DRIVER_BURST <= receiver->port->kind->burst);
    return count;
}

static size_t receive_burst(struct receiver *receiver)
{
    struct rte_mbuf *frames[BATCH];
    size_t count = gather(receiver, frames);
    if (!count)
        return 0;
    struct burst burst;
    burst.clock = receiver->clock;
    burst.now_units = rte_rdtsc_precise() >> receiver->clock->shift;
    burst.count = count;
    burst.dissected = false;
    if (receiver->sample)
        sample_add(receiver->sample, frames, count, burst.now_units << receiver->clock->shift);
    for (size_t i = 0; i < count; i++)
        burst.frames[i] =
            (struct candidate){rte_pktmbuf_mtod(frames[i], const uint8_t *), frames[i]->data_len};
    if (!receiver->expects_envelopes)
        offer_to_streams(receiver, &burst);
    for (size_t i = 0; i < burst.count; i++)
        dissect(burst.frames[i].frame, burst.frames[i].length, &burst.dissections[i]);
    burst.dissected = true;
    offer_to_streams(receiver, &burst);
    for (size_t i = 0; i < burst.count; i++)
        handle_other(receiver, burst.frames[i], burst.dissections[i].shift);
    rte_pktmbuf_free_bulk(frames, (unsigned)count);
    return count;
}

void receiver_poll(struct receiver *receiver)
{
    for (int burst = 0; receiver->port->kind->receives && burst < BURSTS_IN_A_TURN; burst++)
        if (receive_burst(receiver) < receiver->port->kind->burst)
            return;
}
