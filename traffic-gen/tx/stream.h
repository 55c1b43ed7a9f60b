/* The sending side of a stream, or of one worker's share of it. */
#pragma once

#include <stdatomic.h>

#include "departure.h"
#include "pacer.h"
#include "packet/dissect.h"
#include "packet/outer.h"
#include "packet/stamp.h"
#include "playback.h"
#include "port/port.h"
#include "timeline.h"

enum { POOL_SIZES = 3 };

struct stream {
    struct stamper stamper;
    struct playback_part playback; /* all zeros for a stream with a template */
    bool copies; /* those frames into its buffers, since the port cannot reach them */
    struct port *port;
    uint16_t queue;
    unsigned return_ports; /* a bit for each port on which one copy of each frame is expected */
    /* Only this stream writes to its pools, so every buffer keeps the template between uses. */
    struct rte_mempool *pool, *pools[POOL_SIZES];
    struct outer_headers outer;
    struct pace pace;

    /* What receivers need. */
    struct envelope as_sent, expected;
    bool expects_envelope;
    unsigned next_hops;
    struct flow_table *flows, own_flows;

    struct pacer pacer CACHE_ALIGNED;
    struct departure departure;
    uint64_t unrouted, refused;
    uint64_t *timeline, *unrouted_timeline; /* the routed frames sent in each slot, and the rest */
    /* For receivers on other cores: no frame with a number this high has been sent. */
    _Atomic uint64_t announced CACHE_ALIGNED;

    struct buffer_content {
        uint16_t length;
        bool mixed;
        uint8_t bytes[FRAME_BYTES_MAX + ENCAPSULATION_BYTES_MAX];
    } filled CACHE_ALIGNED; /* what all of `pool`'s buffers hold; or zeros */
};

struct stream_setting {
    uint32_t trial;
    unsigned index;
    struct share share;
    struct space space;
    const struct address_sets *addresses;
    struct flow_table *requests; /* which one trial can fill for the replies of another */
    struct playback *playback;
    size_t slots;
};

/* The most that a stream's pools take of DPDK's memory, with frames of up to that size. */
size_t stream_pool_bytes(unsigned frame_bytes);

/* The caller has set the stream's ports. */
bool stream_prepare(struct stream *stream, const json_t *description,
                    const struct stream_setting *setting);
void stream_free(struct stream *stream);

/* Sends the frames that are due. */
void stream_send(struct stream *stream, uint64_t now, const struct trial_clock *clock);
