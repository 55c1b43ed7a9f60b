/* Takes frames from one queue of a port, and accounts for each one. */
#pragma once

#include "account.h"
#include "sample.h"

struct receiver {
    const struct port *port;
    uint16_t queue;
    const struct trial_clock *clock;
    /* The streams that return here: each in turn, as the shares of all its senders. */
    unsigned senders;
    size_t stream_count;
    const struct stream *streams[STREAMS_MAX];
    struct rx_stats *stats[STREAMS_MAX];
    bool expects_envelopes; /* of any of them */

    struct sample *sample; /* or NULL */
    uint64_t discovery;    /* ARP and ND */
    uint64_t answered;     /* of those */
    uint64_t stray;
    uint64_t mangled; /* strays that look like a test frame whose signature was destroyed */
} CACHE_ALIGNED;

enum { BURSTS_TOGETHER_MAX = 8 };

/* How many bursts a busy core sends in a row, and then receives as one, so that each sender still
 * has many frames among them. */
static inline size_t bursts_together(const struct port *port)
{
    return RTE_MIN((size_t)port->queues, (size_t)BURSTS_TOGETHER_MAX);
}

/* Starts a trial's counts. The receiver is all zeros, or has been used before. */
void receiver_reset(struct receiver *receiver, const struct port *port, uint16_t queue,
                    const struct trial_clock *clock);
void receiver_expect(struct receiver *receiver, const struct stream *stream);
void receiver_free(struct receiver *receiver);

/* NULL if the stream does not return here. */
const struct rx_stats *receiver_stats(const struct receiver *receiver, const struct stream *stream);

/* Handles what has arrived, up to a bound, so that a flood cannot stop the sending. */
void receiver_poll(struct receiver *receiver);
