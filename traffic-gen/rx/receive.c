#include "receive.h"

#include <stdlib.h>

#include <rte_cycles.h>

#include "common/memory.h"

enum { BURSTS_IN_A_TURN = 8 };

/* Frames that wait for a stream to claim them. */
struct unclaimed {
    struct rte_mbuf *frames[BATCH];
    size_t count;
};

struct claimed {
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
    if (!receiver->tallies[index])
        receiver->tallies[index] = allocate(1, sizeof(struct tally));
    struct tally *tally = receiver->tallies[index];
    receiver->streams[index] = stream;
    ledger_reset(&tally->ledger, stamper_flow_stride(&stream->stamper));
    tally->latency = (struct histogram){0};
    free(tally->timeline);
    tally->timeline = allocate(receiver->clock->slots, sizeof *tally->timeline);
}

void receiver_free(struct receiver *receiver)
{
    for (size_t i = 0; i < STREAMS_MAX && receiver->tallies[i]; i++) {
        ledger_free(&receiver->tallies[i]->ledger);
        free(receiver->tallies[i]->timeline);
        free(receiver->tallies[i]);
    }
}

const struct tally *receiver_tally(const struct receiver *receiver, const struct stream *stream)
{
    for (size_t i = 0; i < receiver->stream_count; i++)
        if (receiver->streams[i] == stream)
            return receiver->tallies[i];
    return NULL;
}

/* Each function that accounts for frames returns how many of them turned out to be stray. */
static size_t claim(const struct stamper *stamper, uint64_t sent, struct ledger *ledger,
                    struct unclaimed *unclaimed, struct claimed *claimed)
{
    size_t count = 0, left = 0, stray = 0;
    for (size_t i = 0; i < unclaimed->count; i++) {
        struct rte_mbuf *frame = unclaimed->frames[i];
        const uint8_t *data = rte_pktmbuf_mtod(frame, const uint8_t *);
        const uint32_t *number = &claimed->signatures.numbers[count];
        if (!stamp_recognize(stamper, data, frame->data_len, &claimed->signatures, count))
            unclaimed->frames[left++] = frame;
        else if (frame->data_len == template_sizing(&stamper->frame, *number)->length)
            claimed->frames[count++] = data;
        else
            stray += ledger_enter(ledger, *number, sent, false) == ARRIVAL_IMPOSSIBLE;
    }
    unclaimed->count = left;
    claimed->count = count;
    return stray;
}

static void note_arrivals(struct tally *tally, const struct trial_clock *clock, uint64_t now_units,
                          uint32_t sent_time, uint64_t count)
{
    uint32_t latency = (uint32_t)now_units - sent_time;
    if (clock->slots) {
        size_t slot = clock_slot(clock, now_units - latency);
        tally->timeline[slot] += count;
        if (slot < clock->latency_from || slot >= clock->latency_end)
            return;
    }
    histogram_add(&tally->latency, latency, count);
}

static size_t account(const struct stamper *stamper, uint64_t sent, struct tally *tally,
                      const struct claimed *claimed, const struct trial_clock *clock,
                      uint64_t now_units)
{
    const uint32_t *numbers = claimed->signatures.numbers, *times = claimed->signatures.times;
    bool intact[BATCH];
    stamp_verify(stamper, &claimed->signatures, claimed->frames, claimed->count, intact);
    size_t stray = 0, alike = 0; /* frames of one burst share their time, and are noted together */
    for (size_t i = 0; i < claimed->count; i++) {
        enum arrival arrival = ledger_enter(&tally->ledger, numbers[i], sent, intact[i]);
        stray += arrival == ARRIVAL_IMPOSSIBLE;
        alike += arrival == ARRIVAL_FIRST_INTACT;
        if (alike && (i + 1 == claimed->count || times[i + 1] != times[i])) {
            note_arrivals(tally, clock, now_units, times[i], alike);
            alike = 0;
        }
    }
    return stray;
}

/* The frame does not tell when it was sent, so it counts in the slot in which it arrived. */
static void note_unsigned(struct tally *tally, const struct trial_clock *clock, uint64_t now_units)
{
    tally->ledger.received++;
    if (clock->slots)
        tally->timeline[clock_slot(clock, now_units)]++;
}

static size_t claim_played(const struct stream *stream, uint64_t sent, struct tally *tally,
                           struct unclaimed *unclaimed, const struct trial_clock *clock,
                           uint64_t now_units)
{
    size_t left = 0, stray = 0;
    for (size_t i = 0; i < unclaimed->count; i++) {
        struct rte_mbuf *frame = unclaimed->frames[i];
        uint32_t number, time;
        enum recognition found =
            playback_recognize(stream->playback, &stream->stamper,
                               rte_pktmbuf_mtod(frame, uint8_t *), frame->data_len, &number, &time);
        if (found == PLAYBACK_FOREIGN) {
            unclaimed->frames[left++] = frame;
        } else if (found == PLAYBACK_UNSIGNED) {
            note_unsigned(tally, clock, now_units);
        } else {
            enum arrival arrival =
                ledger_enter(&tally->ledger, number, sent, found == PLAYBACK_INTACT);
            stray += arrival == ARRIVAL_IMPOSSIBLE;
            if (arrival == ARRIVAL_FIRST_INTACT)
                note_arrivals(tally, clock, now_units, time, 1);
        }
    }
    unclaimed->count = left;
    return stray;
}

/* Accounts for those of one stream, and leaves the others. */
static size_t take_frames(const struct receiver *receiver, size_t index,
                          struct unclaimed *unclaimed, uint64_t now_units)
{
    const struct stream *stream = receiver->streams[index];
    struct tally *tally = receiver->tallies[index];
    uint64_t sent = atomic_load_explicit(&stream->announced, memory_order_acquire);
    if (stream->playback)
        return claim_played(stream, sent, tally, unclaimed, receiver->clock, now_units);
    struct claimed claimed;
    size_t stray = claim(&stream->stamper, sent, &tally->ledger, unclaimed, &claimed);
    if (claimed.count)
        stray += account(&stream->stamper, sent, tally, &claimed, receiver->clock, now_units);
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
    struct unclaimed unclaimed;
    memcpy(unclaimed.frames, frames, count * sizeof(struct rte_mbuf *));
    unclaimed.count = count;
    for (size_t i = 0; i < receiver->stream_count && unclaimed.count; i++)
        receiver->stray += take_frames(receiver, i, &unclaimed, now_units);
    for (size_t i = 0; i < unclaimed.count; i++)
        handle_other(receiver, unclaimed.frames[i]);
    rte_pktmbuf_free_bulk(frames, (unsigned)count);
    return count;
}

void receiver_poll(struct receiver *receiver)
{
    for (int burst = 0; receiver->port->kind->receives && burst < BURSTS_IN_A_TURN; burst++)
        if (receive_burst(receiver) < receiver->port->kind->burst)
            return;
}
