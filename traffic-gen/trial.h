/* Runs the streams of a trial over the tester's ports, all on one core. */
#pragma once

#include "receive.h"

struct tester {
    struct port ports[SIDE_COUNT];
    size_t port_count;
    struct stream streams[STREAMS_MAX];
    size_t stream_count;

    /* Of the current trial. */
    uint32_t trial;
    double ticks_per_s;
    unsigned time_shift;
    struct other_frames others[SIDE_COUNT];
    uint64_t missed_before;
    bool cut_short;
    uint64_t last_sent; /* when the last frame of any trial was */
    double gap_ns;      /* from there to the start of this one */
};

bool trial_prepare(struct tester *tester, const json_t *description);

/* Sends until every stream has finished, or until more than `loss_limit` frames are lost. */
bool trial_send(struct tester *tester, uint64_t loss_limit);

/* Receives until no frame of the trial has come for `quiet_ns`, or for `linger_ns` once all are
 * back, which leaves time for a duplicate. It may be called again. */
void trial_drain(struct tester *tester, int64_t quiet_ns, int64_t linger_ns);

json_t *trial_report(const struct tester *tester);
