/* A port that the kernel goes on driving: sets its interface up for AF_XDP, and puts it back. */
#pragma once

#include "common/json.h"

/* How a physical port is now, whoever drives it. */
struct link_status {
    bool up;
    uint32_t speed_mbps; /* 0 if unknown */
    bool knows_pause, pause;
};

struct link_status link_status(const char *name);

struct link_counts {
    uint64_t missed; /* the frames that the NIC had no room for, or found damaged */
    uint32_t carrier_changes;
};

struct link_counts link_count(const char *name);

/* Refuses an interface that runs an XDP program, which may be another tester's. */
bool link_check(const char *name);

/* Brings it up, silent and without pause frames, with exactly the queues that we read. */
bool link_take(const char *name, unsigned mtu, unsigned queues, bool promiscuous);
/* Undoes the journal's entries of the kind "link". */
bool link_give_back(const json_t *snapshot);
