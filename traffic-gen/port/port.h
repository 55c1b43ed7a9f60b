/* The tester's ports: a DPDK device of some kind, or a capture file. */
#pragma once

#include <rte_ethdev.h>

#include "common/interface.h"
#include "common/json.h"
#include "ethdev.h"
#include "link.h"
#include "neighbor.h"
#include "packet/space.h"
#include "timed_port.h"
#include "txq.h"
#include "wire.h"

enum { PORTS_MAX = 9, WORKERS_MAX = 16 }; /* each worker has a queue of its own on every port */

struct port;

struct port_kind {
    const char *name;
    uint16_t burst;
    bool receives;
    bool sends_into_dut; /* its send ring is the DUT's own, so a frame that finds no room is lost */
    bool is_model;       /* it is driven as a NIC is, but takes none from the kernel */
    const char *driver;  /* of a virtual device */
    const char *arguments; /* the port's name follows these */
    /* Optional. Finds out what the port is, changing nothing. */
    bool (*find)(struct port *port);
    bool (*open)(struct port *port);
};

/* Who drives a NIC that the port has taken. */
enum port_nic { NIC_NONE, NIC_KERNEL, NIC_DPDK };

struct port {
    const struct port_kind *kind;
    const struct ethdev *ethdev;
    uint16_t id, queues;
    uint16_t send_ring;
    struct identity identity;
    struct rte_mempool *pools[WORKERS_MAX]; /* for received frames and neighbor replies */
    struct capture_file *file;

    char *name;
    const json_t *model;  /* its options, while it is being opened */
    unsigned frame_bytes; /* the largest that it takes */
    bool must_be_unused, has_mac, promiscuous;
    enum port_nic nic;
    int node; /* -1 for any */
    char driver[INTERFACE_TEXT_BYTES];
    bool wants_timestamps;
    struct timed_port *timed; /* once it is open, if it wants them */
    bool rss, fast_free;
    struct txqs txqs[WORKERS_MAX]; /* with fast free */
    struct wire wire __rte_cache_aligned;
};

/* Whether it takes a NIC from the kernel. */
static inline bool port_is_physical(const struct port *port)
{
    return port->nic != NIC_NONE && !port->kind->is_model;
}

/* Whether a device reads and writes its buffers, so that none may straddle two pages. */
static inline bool port_uses_dma(const struct port *port)
{
    return port->nic == NIC_DPDK && !port->kind->is_model;
}

/* Makes the port with this index answer for `own`, or for the space's address if that is NULL. */
bool port_take_addresses(struct port *port, size_t index, const struct space *space,
                         const char *own);

/* The queue on which a worker sends the buffers of `pool`. No other reference to them may be held.
 */
bool port_send_queue(struct port *port, uint16_t worker, const struct rte_mempool *pool,
                     uint16_t *queue);

/* Sends one frame outside any stream; it is dropped if there is no room. */
void port_send_copy(const struct port *port, uint16_t queue, const uint8_t *frame, size_t length);
/* The same with an mbuf's `ol_flags`. Returns whether there was room. */
bool port_send_flagged(const struct port *port, uint16_t queue, const uint8_t *frame, size_t length,
                       uint64_t flags);
