/* Takes frames from one queue of a port, and accounts for each one. */
#pragma once

#include "common/histogram.h"
#include "sample.h"
#include "seq_window.h"
#include "tx/stream.h"

/* What has come back of one stream on one queue. A NIC gives equal frames to the same queue, so a
 * duplicate meets its original, and the stats of all queues can simply be added. */
struct rx_stats {
    struct seq_window window;
    struct histogram latency;
    /* The frames received, by the slot in which they were sent and that in which they came. */
    uint64_t *timeline, *arrivals;
};

struct receiver {
    const struct port *port;
    uint16_t queue;
    const struct trial_clock *clock;
    /* The streams that return here. */
    size_t stream_count;
    const struct stream *streams[STREAMS_MAX];
    struct rx_stats *stats[STREAMS_MAX];

    struct sample *sample; /* or NULL */
    uint64_t discovery;    /* ARP and ND */
    uint64_t answered;     /* of those */
    uint64_t stray;
    uint64_t mangled; /* strays that look like a test frame whose signature was destroyed */
} CACHE_ALIGNED;

/* Starts a trial's counts. The receiver is all zeros, or has been used before. */
void receiver_reset(struct receiver *receiver, const struct port *port, uint16_t queue,
                    const struct trial_clock *clock);
void receiver_expect(struct receiver *receiver, const struct stream *stream);
void receiver_free(struct receiver *receiver);

/* NULL if the stream does not return here. */
const struct rx_stats *receiver_stats(const struct receiver *receiver, const struct stream *stream);

/* Handles what has arrived, up to a bound, so that a flood cannot stop the sending. */
void receiver_poll(struct receiver *receiver);
