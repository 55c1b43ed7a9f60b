/* Requests to fwdlab-gen. */
#pragma once

#include "common/sampler.h"
#include "lab.h"

struct stream_request {
    uint64_t frame_bytes;
    double rate_pps; /* 0 for as fast as it can */
    uint64_t frames; /* 0 leaves the end to the duration */
    int64_t duration_ns;
    struct prefix sources;
    struct sampler_options destinations;
};

/* How long the tester goes on listening after the last frame that it sent or received. */
struct drain {
    int64_t quiet_ns;  /* while frames are missing */
    int64_t linger_ns; /* once none is */
};

/* Starts the agent with `launch`'s preparation, and opens `ports`, which it steals. */
bool tester_start(struct lab *lab, struct launch launch, json_t *ports, unsigned frame_bytes);
json_t *tester_port(const char *kind, const char *name, enum side side);

/* Gives an agent the prefixes to draw destinations from; the last `unrouted` have no route. */
bool send_destinations(struct agent *agent, const struct table *prefixes, size_t unrouted);

/* Runs a trial and returns the agent's report. It is cut short past `loss_limit` lost frames. */
json_t *tester_trial(struct lab *lab, const struct stream_request *stream, uint64_t loss_limit,
                     struct drain drain);
/* Listens for longer, and returns the report on the last trial again. */
json_t *tester_drain(struct lab *lab, struct drain drain);

/* Sends single frames across the DUT until one returns, which also resolves its next hop. */
bool tester_probe(struct lab *lab);
