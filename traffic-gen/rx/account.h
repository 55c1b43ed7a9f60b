/* Finds one stream's frames among those that have come, checks them and counts them. */
#pragma once

#include "common/ipdv.h"
#include "packet/next_hops.h"
#include "seq_window.h"
#include "tx/stream.h"

/* What has come back of one stream on one queue. A NIC gives equal frames to the same queue, so a
 * duplicate meets its original, and the counts of all queues can simply be added. */
struct rx_stats {
    struct seq_window window;
    uint64_t rewritten; /* of those received */
    struct flow_changes flow_changes;
    uint64_t by_next_hop[NEXT_HOPS_MAX];
    /* The frames received, by the slot in which they were sent and that in which they came. */
    uint64_t *timeline, *arrivals;
    struct histogram latency;
    struct ipdv ipdv;
};

/* Frames that no stream has taken yet. */
struct burst {
    const struct trial_clock *clock;
    uint64_t now_units;
    size_t count;
    bool dissected; /* otherwise they are taken to be bare */
    struct candidate {
        const uint8_t *frame;
        size_t length;
    } frames[BATCH];
    struct dissection dissections[BATCH];
};

/* Starts a trial's counts. They are all zeros, or have been used before. */
void rx_stats_reset(struct rx_stats *stats, const struct stream *stream, size_t slots);
void rx_stats_free(struct rx_stats *stats);

/* Takes the stream's frames out of the burst. Returns how many of them it cannot have sent. */
size_t account_for(const struct stream *stream, struct rx_stats *stats, struct burst *burst);
