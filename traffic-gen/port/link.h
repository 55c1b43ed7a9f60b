/* A port that the kernel goes on driving: sets its interface up for AF_XDP, and puts it back. */
#pragma once

#include <net/ethernet.h>

#include "common/json.h"

enum { LINK_TEXT_BYTES = 32 };

/* How a physical port is now, whoever drives it. */
struct link_status {
    bool up;
    uint32_t speed_mbps; /* 0 if unknown */
    bool knows_pause, pause;
};

struct link_hardware {
    char driver[LINK_TEXT_BYTES];
    char bus[LINK_TEXT_BYTES]; /* such as a PCI address; "" for a virtual link */
    struct ether_addr mac;
};

bool link_hardware(const char *name, struct link_hardware *hardware);
struct link_status link_status(const char *name);
/* The frames that the NIC had no room for, or found damaged. */
uint64_t link_missed(const char *name);

/* Refuses an interface that runs an XDP program, which may be another tester's. */
bool link_check(const char *name);

/* Notes its settings as a loan. `pci_address` finds it again if it is about to lose its driver. */
bool link_record(const char *name, const char *pci_address);
bool link_give_back(const json_t *state);

/* Brings it up, silent and without pause frames, with exactly the queues that we read. */
bool link_borrow(const char *name, unsigned mtu, unsigned queues, bool promiscuous);
