#include "receive.h"

#include <stdlib.h>

#include <rte_cycles.h>

#include "common/memory.h"

enum { BURSTS_IN_A_TURN = 8 };

/* Frames that wait for a stream to match them. */
struct unmatched {
    struct rte_mbuf *frames[BATCH];
    size_t count;
};

struct matched {
    struct signatures signatures;
    const uint8_t *frames[BATCH];
    size_t count;
};

void receiver_reset(struct receiver *receiver, const struct port *port, uint16_t queue,
                    const struct trial_clock *clock)
{
    receiver->port = port;
    receiver->queue = queue;
    receiver->clock = clock;
    receiver->stream_count = 0;
    receiver->sample = NULL;
    receiver->discovery = receiver->answered = receiver->stray = receiver->mangled = 0;
}

void receiver_expect(struct receiver *receiver, const struct stream *stream)
{
    size_t index = receiver->stream_count++;
    if (!receiver->stats[index])
        receiver->stats[index] = allocate(1, sizeof(struct rx_stats));
    struct rx_stats *stats = receiver->stats[index];
    receiver->streams[index] = stream;
    seq_window_reset(&stats->window, stamper_flow_stride(&stream->stamper));
    stats->latency = (struct histogram){0};
    stats->timeline = timeline_renew(stats->timeline, receiver->clock->slots);
    stats->arrivals = timeline_renew(stats->arrivals, receiver->clock->slots);
}

void receiver_free(struct receiver *receiver)
{
    for (size_t i = 0; i < STREAMS_MAX && receiver->stats[i]; i++) {
        seq_window_free(&receiver->stats[i]->window);
        free(receiver->stats[i]->timeline);
        free(receiver->stats[i]->arrivals);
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

/* Each function that accounts for frames returns how many of them turned out to be stray. */
static size_t match(const struct stamper *stamper, uint64_t sent, struct seq_window *window,
                    struct unmatched *unmatched, struct matched *matched)
{
    size_t count = 0, left = 0, stray = 0;
    for (size_t i = 0; i < unmatched->count; i++) {
        struct rte_mbuf *frame = unmatched->frames[i];
        const uint8_t *data = rte_pktmbuf_mtod(frame, const uint8_t *);
        const uint32_t *number = &matched->signatures.numbers[count];
        if (!stamp_recognize(stamper, data, frame->data_len, &matched->signatures, count))
            unmatched->frames[left++] = frame;
        else if (frame->data_len == template_size(&stamper->frame, *number)->length)
            matched->frames[count++] = data;
        else
            stray += seq_window_add(window, *number, sent, false) == ARRIVAL_IMPOSSIBLE;
    }
    unmatched->count = left;
    matched->count = count;
    return stray;
}

static void note_arrivals(struct rx_stats *stats, const struct trial_clock *clock,
                          uint64_t now_units, uint32_t sent_time, uint64_t count)
{
    uint32_t latency = (uint32_t)now_units - sent_time;
    if (clock->slots) {
        size_t slot = clock_slot(clock, now_units - latency);
        stats->timeline[slot] += count;
        stats->arrivals[clock_slot(clock, now_units)] += count;
        if (slot < clock->latency_from || slot >= clock->latency_end)
            return;
    }
    if (now_units - latency >= clock->timed_from_units)
        histogram_add(&stats->latency, latency, count);
}

static size_t account(const struct stamper *stamper, uint64_t sent, struct rx_stats *stats,
                      const struct matched *matched, const struct trial_clock *clock,
                      uint64_t now_units)
{
    const uint32_t *numbers = matched->signatures.numbers, *times = matched->signatures.times;
    bool intact[BATCH];
    stamp_verify(stamper, &matched->signatures, matched->frames, matched->count, intact);
    size_t stray = 0, alike = 0; /* frames of one burst share their time, and are noted together */
    for (size_t i = 0; i < matched->count; i++) {
        enum arrival arrival = seq_window_add(&stats->window, numbers[i], sent, intact[i]);
        stray += arrival == ARRIVAL_IMPOSSIBLE;
        alike += arrival == ARRIVAL_FIRST_INTACT;
        if (alike && (i + 1 == matched->count || times[i + 1] != times[i])) {
            note_arrivals(stats, clock, now_units, times[i], alike);
            alike = 0;
        }
    }
    return stray;
}

/* The frame does not tell when it was sent, so it counts in the slot in which it arrived. */
static void note_unsigned(struct rx_stats *stats, const struct trial_clock *clock,
                          uint64_t now_units)
{
    stats->window.received++;
    if (!clock->slots)
        return;
    stats->timeline[clock_slot(clock, now_units)]++;
    stats->arrivals[clock_slot(clock, now_units)]++;
}

static size_t match_replayed(const struct stream *stream, uint64_t sent, struct rx_stats *stats,
                             struct unmatched *unmatched, const struct trial_clock *clock,
                             uint64_t now_units)
{
    size_t left = 0, stray = 0;
    for (size_t i = 0; i < unmatched->count; i++) {
        struct rte_mbuf *frame = unmatched->frames[i];
        uint32_t number, time;
        enum recognition found =
            playback_recognize(stream->playback, &stream->stamper,
                               rte_pktmbuf_mtod(frame, uint8_t *), frame->data_len, &number, &time);
        if (found == PLAYBACK_FOREIGN) {
            unmatched->frames[left++] = frame;
        } else if (found == PLAYBACK_UNSIGNED) {
            note_unsigned(stats, clock, now_units);
        } else {
            enum arrival arrival =
                seq_window_add(&stats->window, number, sent, found == PLAYBACK_INTACT);
            stray += arrival == ARRIVAL_IMPOSSIBLE;
            if (arrival == ARRIVAL_FIRST_INTACT)
                note_arrivals(stats, clock, now_units, time, 1);
        }
    }
    unmatched->count = left;
    return stray;
}

/* Accounts for those of one stream, and leaves the others. */
static size_t take_frames(const struct receiver *receiver, size_t index,
                          struct unmatched *unmatched, uint64_t now_units)
{
    const struct stream *stream = receiver->streams[index];
    struct rx_stats *stats = receiver->stats[index];
    uint64_t sent = atomic_load_explicit(&stream->announced, memory_order_acquire);
    if (stream->playback)
        return match_replayed(stream, sent, stats, unmatched, receiver->clock, now_units);
    struct matched matched;
    size_t stray = match(&stream->stamper, sent, &stats->window, unmatched, &matched);
    if (matched.count)
        stray += account(&stream->stamper, sent, stats, &matched, receiver->clock, now_units);
    return stray;
}

static bool has_headers_of(const struct frame_template *frame, const uint8_t *data, size_t length)
{
    uint8_t differences = length < frame->source_at;
    for (size_t at = 0; !differences && at < frame->source_at; at++)
        differences = (data[at] ^ frame->bytes[at]) & frame->constant[at];
    return !differences;
}

static void handle_other(struct receiver *receiver, const struct rte_mbuf *frame)
{
    const uint8_t *data = rte_pktmbuf_mtod(frame, const uint8_t *);
    if (neighbor_is_discovery(data, frame->data_len)) {
        uint8_t reply[NEIGHBOR_REPLY_BYTES_MAX];
        size_t length = neighbor_reply(&receiver->port->identity, data, frame->data_len, reply);
        if (length)
            port_send_copy(receiver->port, receiver->queue, reply, length);
        receiver->discovery++;
        receiver->answered += length > 0;
        return;
    }
    bool mangled = false;
    for (size_t i = 0; i < receiver->stream_count; i++)
        mangled |= has_headers_of(&receiver->streams[i]->stamper.frame, data, frame->data_len);
    receiver->mangled += mangled;
    receiver->stray++;
}

static size_t receive_burst(struct receiver *receiver)
{
    struct rte_mbuf *frames[BATCH];
    size_t count = rte_eth_rx_burst(receiver->port->id, receiver->queue, frames, BATCH);
    if (!count)
        return 0;
    uint64_t now_units = rte_rdtsc_precise() >> receiver->clock->shift;
    if (receiver->sample)
        sample_add(receiver->sample, frames, count, now_units << receiver->clock->shift);
    struct unmatched unmatched;
    memcpy(unmatched.frames, frames, count * sizeof(struct rte_mbuf *));
    unmatched.count = count;
    for (size_t i = 0; i < receiver->stream_count && unmatched.count; i++)
        receiver->stray += take_frames(receiver, i, &unmatched, now_units);
    for (size_t i = 0; i < unmatched.count; i++)
        handle_other(receiver, unmatched.frames[i]);
    rte_pktmbuf_free_bulk(frames, (unsigned)count);
    return count;
}

void receiver_poll(struct receiver *receiver)
{
    for (int burst = 0; receiver->port->kind->receives && burst < BURSTS_IN_A_TURN; burst++)
        if (receive_burst(receiver) < receiver->port->kind->burst)
            return;
}
