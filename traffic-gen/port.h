/* The tester's ports: a DPDK device of some kind, or a capture file. */
#pragma once

#include <rte_ethdev.h>

#include "common/json.h"
#include "neighbor.h"

struct port_kind {
    const char *name;
    const char *driver;    /* NULL for a capture file */
    const char *arguments; /* the port's name follows these */
    uint16_t burst;
    bool receives;
    bool (*adjust)(void); /* once it has started */
    bool sends_into_dut; /* its send ring is the DUT's own, so a frame that finds no room is lost */
};

struct port {
    const struct port_kind *kind;
    uint16_t id;
    struct identity identity;
    struct rte_mempool *pool; /* for received frames and neighbor replies */
    struct capture_file *file;
    uint64_t refused; /* such frames, in this trial */
};

/* `description` is {"kind", "name", "mac"}. The port takes frames of up to `frame_bytes`. */
bool port_open(struct port *port, const json_t *description, unsigned frame_bytes);
void port_close(struct port *port);

/* The frames that the device has dropped on receipt since it was opened. */
uint64_t port_missed(const struct port *port);

/* Counts those that find no room as refused. Returns `count`. */
size_t port_send_or_drop(struct port *port, struct rte_mbuf **frames, size_t count);

/* Sends one frame outside any stream; it is dropped if there is no room. */
void port_send_copy(struct port *port, const uint8_t *frame, size_t length);

bool parse_mac(const char *text, struct ether_addr *mac);
