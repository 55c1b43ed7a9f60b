/* The tester's ports: a DPDK device of some kind, or a capture file. */
#pragma once

#include <rte_ethdev.h>

#include "common/json.h"
#include "common/space.h"
#include "neighbor.h"

enum { PORTS_MAX = 9, WORKERS_MAX = 16 }; /* each worker has a queue of its own on every port */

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
    uint16_t id, queues;
    struct identity identity;
    struct rte_mempool *pools[WORKERS_MAX]; /* for received frames and neighbor replies */
    struct capture_file *file;
};

/* `description` is {"kind", "name", "mac"}; without a "mac" the port's own is used. The port takes
 * frames of up to `frame_bytes`. */
bool port_open(struct port *port, const json_t *description, unsigned frame_bytes, uint16_t queues);
void port_close(struct port *port);

/* {"mac", "speed_mbps", "numa_node", "driver", "pause", "offloads"}; null for what is unknown. */
json_t *port_describe(const struct port *port);
json_t *json_mac(const struct ether_addr *mac);

/* Makes the port with this index answer for `own`, or for the space's address if that is NULL. */
bool port_take_addresses(struct port *port, size_t index, const struct space *space,
                         const char *own);

/* The frames that the device has dropped on receipt since it was opened. */
uint64_t port_missed(const struct port *port);

/* Sends one frame outside any stream; it is dropped if there is no room. */
void port_send_copy(const struct port *port, uint16_t queue, const uint8_t *frame, size_t length);
