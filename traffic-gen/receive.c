#include "receive.h"

#include <rte_cycles.h>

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

static void claim(struct stream *stream, struct unclaimed *unclaimed, struct claimed *claimed,
                  struct other_frames *others)
{
    size_t count = 0, left = 0;
    for (size_t i = 0; i < unclaimed->count; i++) {
        struct rte_mbuf *frame = unclaimed->frames[i];
        const uint8_t *data = rte_pktmbuf_mtod(frame, const uint8_t *);
        if (!stamp_recognize(&stream->stamper, data, frame->data_len, &claimed->signatures, count))
            unclaimed->frames[left++] = frame;
        else if (frame->data_len == stream->stamper.frame.length)
            claimed->frames[count++] = data;
        else
            others->stray += ledger_enter(&stream->ledger, claimed->signatures.numbers[count],
                                          stream->pacer.sent, false) == ARRIVAL_IMPOSSIBLE;
    }
    unclaimed->count = left;
    claimed->count = count;
}

static void account(struct stream *stream, const struct claimed *claimed, uint32_t now,
                    struct other_frames *others)
{
    const struct signatures *signatures = &claimed->signatures;
    bool intact[BATCH];
    stamp_verify(&stream->stamper, signatures, claimed->frames, claimed->count, intact);
    /* Frames of one burst share their time, and so enter the histogram together. */
    uint64_t alike = 0;
    for (size_t i = 0; i < claimed->count; i++) {
        enum arrival arrival =
            ledger_enter(&stream->ledger, signatures->numbers[i], stream->pacer.sent, intact[i]);
        others->stray += arrival == ARRIVAL_IMPOSSIBLE;
        alike += arrival == ARRIVAL_FIRST_INTACT;
        if (alike &&
            (i + 1 == claimed->count || signatures->times[i + 1] != signatures->times[i])) {
            histogram_add(&stream->latency, now - signatures->times[i], alike);
            alike = 0;
        }
    }
}

static bool has_headers_of(const struct stream *stream, const uint8_t *data, size_t length)
{
    const struct frame_template *frame = &stream->stamper.frame;
    uint8_t differences = length != frame->length;
    for (size_t at = 0; !differences && at < frame->source_at; at++)
        differences = (data[at] ^ frame->bytes[at]) & frame->constant[at];
    return !differences;
}

static void handle_other(struct port *port, const struct rte_mbuf *frame,
                         const struct stream *streams, size_t stream_count,
                         struct other_frames *others)
{
    const uint8_t *data = rte_pktmbuf_mtod(frame, const uint8_t *);
    if (neighbor_is_discovery(data, frame->data_len)) {
        uint8_t reply[NEIGHBOR_REPLY_BYTES_MAX];
        size_t length = neighbor_reply(&port->identity, data, frame->data_len, reply);
        if (length)
            port_send_copy(port, reply, length);
        others->discovery++;
        others->answered += length > 0;
        return;
    }
    bool mangled = false;
    for (size_t i = 0; i < stream_count; i++)
        mangled |= has_headers_of(&streams[i], data, frame->data_len);
    others->mangled += mangled;
    others->stray++;
}

size_t receive_burst(struct port *port, struct stream *streams, size_t stream_count,
                     unsigned time_shift, struct other_frames *others)
{
    struct rte_mbuf *frames[BATCH];
    size_t count = rte_eth_rx_burst(port->id, 0, frames, BATCH);
    if (!count)
        return 0;
    uint32_t now = (uint32_t)(rte_rdtsc() >> time_shift);
    struct unclaimed unclaimed;
    memcpy(unclaimed.frames, frames, count * sizeof(struct rte_mbuf *));
    unclaimed.count = count;
    for (size_t i = 0; i < stream_count && unclaimed.count; i++) {
        if (streams[i].return_port != port)
            continue;
        struct claimed claimed;
        claim(&streams[i], &unclaimed, &claimed, others);
        if (claimed.count)
            account(&streams[i], &claimed, now, others);
    }
    for (size_t i = 0; i < unclaimed.count; i++)
        handle_other(port, unclaimed.frames[i], streams, stream_count, others);
    rte_pktmbuf_free_bulk(frames, (unsigned)count);
    return count;
}
