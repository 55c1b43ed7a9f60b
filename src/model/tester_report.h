/* What the tester counted in one trial. */
#pragma once

#include "cell.h"
#include "common/ipdv.h"
#include "common/json.h"
#include "packet/next_hops.h"

enum { TRIAL_STREAMS = 3, LAB_PORTS_MAX = 9 }; /* the DUT's ingress, then its egress ports */

/* Empty when all zeros. */
struct latency {
    double ns_per_unit;
    struct histogram histogram;
    struct ipdv ipdv;
};

enum { LATENCY_QUANTILES = 6 };
extern const char *const latency_names[LATENCY_QUANTILES];

void latency_merge(struct latency *into, const struct latency *from);
/* Each is NaN if no frame was timed. */
void latency_quantiles(const struct latency *latency, double ns[LATENCY_QUANTILES]);
/* Those by name, or null. */
json_t *latency_json(const double ns[LATENCY_QUANTILES]);
/* RFC 8219's delay variation: {"pdv", "ipdv": {"min", "p50", "max"}}, or null. */
json_t *jitter_json(const struct latency *latency);

/* The probes that the NICs timed; all zeros without any. */
struct probe_report {
    int64_t sent;
    int64_t departed;          /* with a time of departure */
    int64_t returned, stamped; /* the latter with a time of arrival */
    int64_t timed;             /* in `latency` */
    int64_t clock_error_ns;
    struct latency latency;
};

void probe_report_add(struct probe_report *sum, const struct probe_report *probes);

/* Frames in each slot of a trial. It has no slots unless the request asked for them. */
struct timeline {
    size_t slots;
    int64_t *frames;
};

/* Of the slots from `from` and before `end`. */
double timeline_sum(const struct timeline *timeline, int64_t from, int64_t end);

/* One stream's frames, as one port got them. */
struct return_report {
    int64_t received, corrupted, duplicated, reordered, reordered_in_flow;
    int64_t rewritten;                       /* of those received */
    double retranslations, next_hop_changes; /* NaN where no two frames are of one flow */
    size_t next_hop_count;                   /* 0 for a lone one */
    int64_t by_next_hop[NEXT_HOPS_MAX];
    struct timeline by_sending, by_arrival; /* of those received */
    struct latency latency;
};

struct stream_report {
    int64_t sent;     /* all that its port took */
    int64_t unrouted; /* of those, with no route on purpose */
    int64_t refused;  /* of those, dropped for want of room in a ring that is the DUT's */
    int64_t elapsed_ns, stalled_ns, lag_ns;
    struct timeline routed_timeline, unrouted_timeline;
    struct return_report *returns; /* at least one */
    size_t return_count;
};

struct port_report {
    int64_t by_queue[CORES_MAX]; /* the frames received */
    int64_t missed;              /* by its receive ring */
    int64_t unsent;              /* frames that it took, and that never reached the link */
    bool link_lost;              /* at some time in the trial */
    int64_t discovery, answered; /* ARP and ND that came, and that it replied to */
    int64_t stray, mangled;      /* the latter are test frames with a destroyed signature */
};

/* Empty when all zeros. */
struct tester_report {
    struct stream_report streams[TRIAL_STREAMS];
    struct port_report ports[LAB_PORTS_MAX];
    struct probe_report probes;
    size_t stream_count, port_count;
    double gap_ns; /* since the last frame of the trial before; NaN for the first */
    bool cut_short;
};

/* Replaces what `report` held. A missing count is a failure. */
bool tester_report_decode(const json_t *reply, struct tester_report *report);
void tester_report_free(struct tester_report *report);
