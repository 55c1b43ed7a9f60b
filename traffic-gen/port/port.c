#include "port.h"

#include <rte_cycles.h>

#include "common/memory.h"

#define ROOM_WAIT_S 100e-6 /* a NIC frees 32 slots of a full ring in 22 us at 1 Gbit/s */

bool port_take_addresses(struct port *port, size_t index, const struct space *space,
                         const char *own)
{
    port->identity.family = space->family;
    port->identity.address = space_host(space, index ? SIDE_OUT : SIDE_IN, HOST_TESTER);
    port->identity.more_hosts =
        index == SIDE_OUT ? space_answered_hosts(space) : (struct prefix){0};
    return !own || neighbor_parse_address(own, space->family, &port->identity.address);
}

bool port_send_queue(struct port *port, uint16_t worker, const struct rte_mempool *pool,
                     uint16_t *queue)
{
    unsigned txq = port->fast_free ? txqs_find(&port->txqs[worker], pool) : 0;
    *queue = (uint16_t)(txq * port->queues + worker);
    return txq || !port->fast_free ||
           fail("port '%s' has no send queue left for another pool", port->name);
}

/* At line rate a NIC's ring is always full, and the DUT must still get its answers. */
bool port_send_flagged(const struct port *port, uint16_t queue, const uint8_t *frame, size_t length,
                       uint64_t flags)
{
    struct rte_mbuf *buffer = rte_pktmbuf_alloc(port->pools[queue]);
    if (!buffer)
        return false;
    buffer->ol_flags = flags;
    memcpy(rte_pktmbuf_append(buffer, (uint16_t)length), frame, length);
    uint64_t end = port->nic == NIC_DPDK
                       ? rte_rdtsc() + (uint64_t)(ROOM_WAIT_S * (double)rte_get_tsc_hz())
                       : 0;
    while (!rte_eth_tx_burst(port->id, queue, &buffer, 1))
        if (rte_rdtsc() >= end) {
            rte_pktmbuf_free(buffer);
            return false;
        }
    return true;
}

void port_send_copy(const struct port *port, uint16_t queue, const uint8_t *frame, size_t length)
{
    port_send_flagged(port, queue, frame, length, 0);
}
