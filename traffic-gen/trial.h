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
};

bool trial_prepare(struct tester *tester, const json_t *description);

/* Sends until every stream has finished, or until more than `loss_limit` frames are lost. */
bool trial_send(struct tester *tester, uint64_t loss_limit);

/* Receives until every frame is back, or none has come for `quiet_ns`. It may be called again. */
void trial_drain(struct tester *tester, int64_t quiet_ns);

json_t *trial_report(const struct tester *tester);
