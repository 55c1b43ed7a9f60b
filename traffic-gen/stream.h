/* One stream of a trial: what it sends, when, and what has come back. */
#pragma once

#include "histogram.h"
#include "ledger.h"
#include "pacer.h"
#include "port.h"
#include "stamp.h"

enum { POOL_SIZES = 3 };

struct stream {
    struct stamper stamper;
    struct prefix_set destinations;
    struct pace pace;
    struct pacer pacer;
    struct port *port, *return_port;
    /* Only this stream writes to its pools, so every buffer keeps the template between uses. */
    struct rte_mempool *pool, *pools[POOL_SIZES];
    uint64_t unrouted;
    struct ledger ledger;
    struct histogram latency;
};

/* What the streams of a trial share. */
struct stream_setting {
    uint32_t trial;
    struct space space;
    struct ether_addr gateway_mac;
    struct port *port, *return_port;
};

/* Makes ready for a trial, keeping the destinations that were loaded. */
bool stream_prepare(struct stream *stream, unsigned index, const json_t *description,
                    const struct stream_setting *setting);
void stream_free(struct stream *stream);

/* Sends the frames that are due. `time` is `now` in the signature's units. */
void stream_send(struct stream *stream, uint64_t now, uint32_t time);

/* The frames that should have come back and have not. */
static inline uint64_t stream_missing(const struct stream *stream)
{
    uint64_t accounted = stream->ledger.received + stream->ledger.corrupted + stream->unrouted;
    return stream->pacer.sent > accounted ? stream->pacer.sent - accounted : 0;
}

json_t *stream_report(const struct stream *stream, double ns_per_tick, double ns_per_time_unit);
