/* One combination of a campaign's keys: as strings for the record, and parsed for the code. */
#pragma once

#include "capability.h"
#include "link_options.h"
#include "packet/shape.h"
#include "packet/space.h"
#include "table_request.h"

/* What it takes to change a key's value between two cells. */
enum cost { COST_TRIAL, COST_TABLE, COST_NAMESPACE, COST_BOOT };

enum source_kind { SOURCE_VALID, SOURCE_RANDOM };
enum destination_kind {
    DESTINATION_TABLE,
    DESTINATION_VALID,
    DESTINATION_RANDOM,
    DESTINATION_ZIPF,
    DESTINATION_DEEPEST,
    DESTINATION_NEIGHBORS,
    DESTINATION_ON_LINK,
};

enum { ADDRESSES_LISTED = -1 };

struct address_choice {
    int kind;         /* one of those, or ADDRESSES_LISTED */
    const char *list; /* then a prefix or a file, and otherwise NULL */
};

struct rate {
    enum { RATE_MAX, RATE_PPS, RATE_BPS } unit;
    double value;
    double share; /* of the link's speed, from which `value` then comes; or 0 */
};

/* Stands in for a link's speed until the lab has told it. */
#define ASSUMED_LINK_BPS 10e9

struct pattern {
    uint64_t group; /* frames sent back to back; 1 for a constant gap */
    bool poisson;
};

/* The keys that describe a stream of frames. */
struct traffic {
    struct address_choice source, destination;
    double hits;
    struct shape shape;
    struct rate rate;
    struct pattern pattern;
};

enum { CORES_MAX = 16, PORT_NAME_BYTES = 16 };

struct core_wish {
    size_t count;
    bool listed; /* `cpus` names them */
    int cpus[CORES_MAX];
};

/* Strings point into `params`. */
struct cell {
    size_t index;
    json_t *params;

    const struct lab_kind *lab;
    const char *lab_argument; /* what follows the colon, as in pcap:FILE */
    const struct measure *measure;
    bool sends;        /* whether the measure sends frames */
    bool leaves_state; /* in the DUT, such as tracked flows, which the next record must not find */
    uint64_t repeats;
    double precision; /* how closely differences should be known, as a share; or 0 */
    int64_t time_limit_ns;

    struct table_request table;
    size_t route_count;
    int real_addresses;

    struct traffic traffic, flood;
    const char *replay, *capture;
    double replay_speed;     /* 0 for the rate and the pattern */
    bool both_ways, replies; /* the way back may answer the flows of the way there */
    struct link_options links;
    uint64_t churn_rate;
    int hardware_timestamps;
    struct core_wish tester_cores, dut_cores;
    int64_t duration_ns, warmup_ns;

    double loss_goal, exceed_ratio, width;
    int64_t duration_sum_ns;
    struct rate min_rate;
    int shortcuts;

    const struct path *path;
    const char *path_file; /* the user's own XDP program or forwarder, or NULL */
    int xdp_generic, profiles;
    uint64_t egress;
    const char *nft, *qdisc, *iptables, *sysctl_file, *setup;
    char port_names[SIDE_COUNT][PORT_NAME_BYTES]; /* empty for the usual ones */
    uint64_t rules;

    const char *kernel, *kernel_repo, *mitigations, *cmdline, *cpu;
    int counts_instructions;

    /* Cells with the same text here have the same lab; the same table; the same lab and DUT
     * settings; and all of those. */
    char *boot_identity, *table_identity, *settings_identity, *router_identity;
};

void cell_free(struct cell *cell);

/* The members of a group, such as every "sysctl.NAME", by NAME. */
json_t *cell_group(const struct cell *cell, const char *group);

/* Works out the rates that are shares of the link. Returns whether there are any. */
bool cell_set_link(struct cell *cell, double link_bps);

/* Frames a second, or 0 for as many as the tester can send. */
double rate_pps(struct rate rate, double frame_bytes);

static inline const char *cell_port_name(const struct cell *cell, enum side side)
{
    return *cell->port_names[side] ? cell->port_names[side] : side == SIDE_IN ? "in" : "out";
}

/* Whether its guest runs under the plugin that counts each function's instructions. */
static inline bool cell_is_traced(const struct cell *cell)
{
    return cell->profiles && cell->counts_instructions;
}

static inline double traffic_rate_pps(const struct cell *cell, const struct traffic *traffic)
{
    return rate_pps(traffic->rate, shape_mean_bytes(&traffic->shape, cell->table.family));
}

static inline double cell_rate_pps(const struct cell *cell)
{
    return traffic_rate_pps(cell, &cell->traffic);
}
