/* Requests to fwdlab-gen. */
#pragma once

#include "lab.h"
#include "model/tester_report.h"
#include "packet/sampler.h"

struct stream_request {
    struct shape shape;
    struct pattern pattern;
    double rate_pps; /* 0 for as fast as it can */
    uint64_t frames; /* 0 leaves the end to the duration, if there is no rate */
    int64_t delay_ns, duration_ns;
    bool replay;         /* the loaded recording, in place of the shape and the addresses */
    double replay_speed; /* of its own times, which the rate is the mean of; or 0 */
    bool reverse;        /* into the DUT's egress port */
    bool listed_sources; /* from the list that the agent holds, and not from `sources` */
    struct prefix sources;
    struct sampler_options destinations;
    struct link_options links;
    bool requests;   /* how its flows arrive is kept for replies */
    bool same_flows; /* as the first stream's */
    bool replies;    /* it answers those that were kept */
    bool forgets;    /* how its flows arrived in earlier trials */
};

/* How long the tester goes on listening after the last frame that it sent or received. */
struct drain {
    int64_t quiet_ns;  /* while frames are missing */
    int64_t linger_ns; /* once none is */
};

/* Counts of each stream's frames, by the slot in which they were sent. */
struct timeline_request {
    int64_t slot_ns, slots;
    int64_t latency_from, latency_end; /* only the frames of these slots are timed */
};

struct trial_request {
    struct stream_request streams[TRIAL_STREAMS];
    size_t stream_count;
    int64_t lead_in_ns; /* at the start, in which no frame is timed */
    bool limits_loss;   /* cut it short past `loss_limit` lost frames of the first stream */
    uint64_t loss_limit;
    unsigned sample;    /* how many of the frames that come back to keep */
    const char *probes; /* "udp" or "ethernet", for the NICs to time; or NULL */
    struct drain drain;
    struct timeline_request timeline; /* none if it has no slots */
    const struct listener *listener;  /* for a reading each second (model/reading.h), or NULL */
    bool reads_missed;                /* those have the ports' counts, which take longer */
};

/* A rate of 0 is as fast as the tester can. */
void stream_set_pace(struct stream_request *stream, double rate_pps, int64_t duration_ns);

/* What an agent needs to make a stream's frames. */
json_t *stream_pack(const struct stream_request *stream, const struct lab *lab);
/* The part of that for its addresses. */
json_t *stream_pack_addresses(const struct stream_request *stream, int family);

/* Starts the agent as `job` says, and opens `ports`, which it steals. */
bool tester_start(struct lab *lab, struct job job, json_t *ports, unsigned frame_bytes);
/* Its second half. `cpus` is a list or a count, and is stolen too. */
bool tester_open(struct lab *lab, json_t *cpus, json_t *ports, unsigned frame_bytes);
/* Those of the lab's cores that are the tester's. */
json_t *tester_cpus(const struct lab *lab);
json_t *tester_port(const char *kind, const char *name, enum side side);

/* Gives an agent the prefixes to draw destinations from; the last `unrouted` have no route. */
bool send_destinations(struct agent *agent, unsigned stream, const struct table *prefixes,
                       size_t unrouted);

bool send_sources(struct agent *agent, unsigned stream, const struct table *prefixes);

/* Runs a trial. The caller frees `report`, even on failure. */
bool tester_trial(struct lab *lab, const struct trial_request *request,
                  struct tester_report *report);
/* Writes the last trial's sample as a pcap file. */
bool tester_save_sample(struct lab *lab, const char *path);
/* Listens for longer, and replaces the report on the last trial. */
bool tester_drain(struct lab *lab, struct drain drain, struct tester_report *report);

/* Sends single frames across the DUT until one returns, which also resolves its next hop. */
bool tester_probe(struct lab *lab);
/* The trial of one such frame. */
struct trial_request tester_probe_request(const struct lab *lab);
