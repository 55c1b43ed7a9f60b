/* A lab yields a tester, and perhaps a DUT, set up as a cell asks. */
#pragma once

#include "agent.h"
#include "cores.h"
#include "model/cell.h"
#include "routes/load.h"

struct lab;

enum {
    MAC_TEXT_BYTES = 18,
    JUMBO_FRAME_BYTES = 9018,
    AF_XDP_FRAME_BYTES_MAX = 3400, /* such a frame and its headers share one page */
};

struct lab_kind {
    const char *name;
    const char *argument;        /* what must follow "name:", for help; or NULL */
    const struct lab_file *file; /* that describes it, or NULL */
    enum capability capabilities;
    unsigned frame_bytes_max;
    bool needs_root;
    double start_s, boot_s; /* roughly, for estimates: for each router, and once for many */
    double slowness;        /* how many times longer its DUT may take to install routes; 0 for 1 */
    /* Optional. Refuses a cell that it cannot run, leaving nothing changed. */
    bool (*check)(const struct cell *cell);
    /* Optional. Gets what the start will need, before the lab takes its turn on the CPUs. */
    bool (*fetch)(const struct cell *cell);
    /* Starts the agents. The router is set up afterwards, in the same way for every lab. */
    bool (*start)(struct lab *lab, const struct cell *cell);
    /* Optional. Gives running agents a DUT as fresh as a new start would, for the same boot. */
    bool (*restart)(struct lab *lab, const struct cell *cell);
    /* Optional. Runs once the router's links are up. */
    bool (*connect)(struct lab *lab, const struct cell *cell);
    /* Optional. Runs after the cell's own settings, any of which may have reset a port. */
    bool (*reconnect)(struct lab *lab, const struct cell *cell);
    /* Optional. Adds what it knows to the message of a failure, and to the DUT's facts. */
    void (*explain)(struct lab *lab);
    /* Optional. Fails if the set-up has not held through a measurement. */
    bool (*verify)(struct lab *lab);
    /* Optional. Undoes what outlives `stop`, when the campaign leaves this lab. */
    void (*finish)(const struct lab_kind *kind);
    /* Optional. Releases what `start` made beside the lab's agents, even if it failed. */
    void (*stop)(struct lab *lab);
};

/* Idle when all zeros. */
struct lab {
    const struct lab_kind *kind;
    char *identity;      /* of the cell that its router was set up for */
    char *boot_identity; /* of the cell that its agents were started for */
    struct guest *guest;
    int trace;          /* a file with the operations that the guest has marked; or 0 */
    int64_t slack_ns;   /* how much longer than usual the DUT may keep a frame */
    struct cores cores; /* a copy of its testbed's */
    struct agent tester, dut;
    struct agent far_ends; /* a second fwdlab-dut, where the tester's ports are kernel links */
    bool dut_is_silent;    /* it forwarded no probe */
    int dut_cpu;           /* as the DUT numbers them */
    int napi_threads[SIDE_COUNT]; /* those that do all the DUT's forwarding, on one core; or 0 */

    char macs[SIDE_COUNT][2][MAC_TEXT_BYTES]; /* of ports that have their own; or empty */
    double link_bps;                          /* 0 where the links have no speed */
    int64_t carrier_changes; /* of a cabled DUT's ports, when they were last seen up */
    const char *probes;      /* what carries those that the tester's NICs time; or NULL */
    int tester_mtu;          /* that a cabled tester's ports were opened for */

    struct space space;
    struct link_options links; /* that its router has been given */
    struct table table;
    char *table_identity;
    const void *recording;          /* the replay that the tester holds */
    char *destinations_identity[2]; /* of those that an agent holds */
    json_t *tester_facts, *dut_facts;
    bool drops_early; /* an XDP program or tc rules see frames before the stack does */
    bool filters;     /* the DUT has a netfilter ruleset */
    bool filters_postrouting, filters_egress; /* with such a hook */
};

extern const struct lab_kind lab_netns, lab_vm, lab_null, lab_loop, lab_nic, lab_pcap;

/* `text` names a built-in lab, as in "pcap:FILE". Fails with the nearest one. */
const struct lab_kind *lab_kind_find(const char *text, const char **argument);

/* What the links must carry for a cell: as an MTU, and as a frame with its FCS. */
int lab_mtu(const struct cell *cell);
unsigned lab_frame_bytes(const struct cell *cell);

/* The address that a port gets where a lab makes it, and the one that it has in this lab. */
const char *lab_mac(enum side side, enum host host);
const char *lab_port_mac(const struct lab *lab, enum side side, enum host host);
void lab_learn_mac(struct lab *lab, enum side side, enum host host, const char *mac);
/* "in" or "out". */
const char *side_name(enum side side);
