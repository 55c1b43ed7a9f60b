/* All that the generator holds. Each stream of a trial is shared out among the workers, of which
 * there is one for each core, with a queue of its own on every port. */
#pragma once

#include "port/counters.h"
#include "rx/probes.h"
#include "rx/receive.h"

enum { TRIAL_STREAMS_MAX = STREAMS_MAX / WORKERS_MAX };

struct worker {
    struct stream *streams[TRIAL_STREAMS_MAX]; /* made when they are first needed */
    struct receiver receivers[PORTS_MAX];
    struct flow_table requests;
};

/* What it takes to tell how a trial stands, at intervals. */
struct readings {
    uint64_t period; /* 0 if nobody listens */
    uint64_t count;  /* of the periods up to the last reading */
    bool with_missed;
    struct stream_readings {
        uint64_t arrived;
        const struct rx_stats *timed; /* the queue whose latency is told, once one has frames */
        struct histogram latency;
    } streams[TRIAL_STREAMS_MAX];
};

struct tester {
    struct port ports[PORTS_MAX]; /* the DUT's ingress, then its egress ports */
    struct worker workers[WORKERS_MAX];
    struct address_sets addresses[TRIAL_STREAMS_MAX];
    struct playback playback;
    struct sample sample; /* of the first worker's queues */
    size_t port_count, worker_count;

    /* Of the current trial. */
    uint32_t trial;
    size_t stream_count;
    double ticks_per_s;
    struct trial_clock clock;
    uint64_t start, lead_in, loss_limit;
    atomic_size_t sending; /* the workers that have not finished */
    struct port_counters counters_before[PORTS_MAX];
    struct probes *probes; /* the first worker's, or NULL */
    bool cut_short;
    uint64_t last_sent; /* when the last frame of any trial was */
    double gap_ns;      /* from there to the start of this one */
    struct readings readings;
};

/* trial.c */
bool trial_prepare(struct tester *tester, const json_t *description);
/* Sets its schedule going. trial_send() does this itself. */
void trial_begin(struct tester *tester, uint64_t start);
/* Sends until every stream has finished, or until more than `loss_limit` frames are lost. */
bool trial_send(struct tester *tester, uint64_t loss_limit);
/* Receives until no frame of the trial has come for `quiet_ns`, or for `linger_ns` once all are
 * back, which leaves time for a duplicate. It may be called again. */
void trial_drain(struct tester *tester, int64_t quiet_ns, int64_t linger_ns);

/* reading.c */
/* `description` is NULL for a trial with no readings. */
void readings_prepare(struct readings *readings, const json_t *description, double ticks_per_s);
/* Sends one if a period has ended; as the last, if half of one has. */
void readings_send(struct tester *tester, uint64_t now, bool is_last);

/* report.c */
/* What a latency of 1 in a histogram stands for. */
double trial_ns_per_unit(const struct tester *tester);
json_t *trial_report(const struct tester *tester);
/* The frames that should have come back and have not. */
uint64_t trial_missing(const struct tester *tester);
