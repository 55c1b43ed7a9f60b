#include "timesync.h"

#include <rte_mbuf_dyn.h>
#include <rte_spinlock.h>
#include <rte_time.h>

#include "common/memory.h"
#include "ptp.h"

struct timesync {
    struct timed_port timed;
    const struct port *port;
    bool is_enabled;
    int field_at; /* of a frame's own timestamp in its mbuf */
    uint64_t field_flag;

    /* What any worker has found since the last look. */
    rte_spinlock_t lock;
    unsigned arrivals;
    struct probe_arrival last;
    uint16_t last_register;
};

static struct timesync *timesync_of(struct timed_port *timed)
{
    return (struct timesync *)timed;
}

/* A driver's vector code ignores the flag that asks for a timestamp, and any offload but fast free
 * keeps it from that code. */
void timesync_configure(const struct rte_eth_dev_info *info, struct rte_eth_conf *settings)
{
    settings->txmode.offloads |= info->tx_offload_capa & RTE_ETH_TX_OFFLOAD_MULTI_SEGS;
    settings->rxmode.offloads |= info->rx_offload_capa & RTE_ETH_RX_OFFLOAD_TIMESTAMP;
}

static void note_arrival(struct timesync *timesync, const struct rte_mbuf *frame, uint16_t number)
{
    bool has_own = frame->ol_flags & timesync->field_flag;
    rte_spinlock_lock(&timesync->lock);
    timesync->arrivals++;
    timesync->last = (struct probe_arrival){
        number, has_own,
        has_own ? *RTE_MBUF_DYNFIELD(frame, timesync->field_at, const int64_t *) : 0};
    timesync->last_register = frame->ol_flags & RTE_MBUF_F_RX_IEEE1588_TMST ? frame->timesync : 0;
    rte_spinlock_unlock(&timesync->lock);
}

static uint16_t take_probes(uint16_t port, uint16_t queue, struct rte_mbuf **frames, uint16_t count,
                            uint16_t most, void *timesync)
{
    (void)port, (void)queue, (void)most;
    uint16_t left = 0, number;
    for (uint16_t i = 0; i < count; i++) {
        if (!ptp_recognize(rte_pktmbuf_mtod(frames[i], const uint8_t *), frames[i]->data_len,
                           &number)) {
            frames[left++] = frames[i];
            continue;
        }
        note_arrival(timesync, frames[i], number);
        rte_pktmbuf_free(frames[i]);
    }
    return left;
}

/* ixgbe and i40e set their clock's step by the link's speed. */
static bool prepare(struct timed_port *timed)
{
    struct timesync *timesync = timesync_of(timed);
    const struct port *port = timesync->port;
    int result = timesync->is_enabled ? 0 : rte_eth_timesync_enable(port->id);
    result = result ?: rte_eth_timesync_read_time(port->id, &(struct timespec){0});
    timesync->is_enabled = result == 0;
    return timesync->is_enabled ||
           fail_unsupported("DPDK's %s has no hardware timestamps on port %s (%s); the kernel's "
                            "driver may, if the lab file names the interface",
                            port->driver, port->name, rte_strerror(-result));
}

static bool read_departure(struct timed_port *timed, uint16_t number, int64_t *ns)
{
    (void)number;
    struct timespec time;
    if (rte_eth_timesync_read_tx_timestamp(timesync_of(timed)->port->id, &time) != 0)
        return false;
    *ns = (int64_t)rte_timespec_to_ns(&time);
    return true;
}

/* After two arrivals, the register may hold the time of either. */
static bool read_arrival(struct timed_port *timed, struct probe_arrival *arrival)
{
    struct timesync *timesync = timesync_of(timed);
    rte_spinlock_lock(&timesync->lock);
    unsigned count = timesync->arrivals, index = timesync->last_register;
    *arrival = timesync->last;
    timesync->arrivals = 0;
    rte_spinlock_unlock(&timesync->lock);
    struct timespec time;
    if (count && !arrival->is_timed &&
        rte_eth_timesync_read_rx_timestamp(timesync->port->id, &time, index) == 0) {
        arrival->is_timed = count == 1;
        arrival->ns = (int64_t)rte_timespec_to_ns(&time);
    }
    return count;
}

/* i40e has four registers for arrivals. A NIC that times each frame has none to free. */
static void forget(struct timed_port *timed)
{
    const struct timesync *timesync = timesync_of(timed);
    struct timespec unused;
    if (timesync->field_flag)
        return;
    rte_eth_timesync_read_tx_timestamp(timesync->port->id, &unused);
    for (uint32_t i = 0; i < (strcmp(timesync->port->driver, "net_i40e") == 0 ? 4 : 1); i++)
        rte_eth_timesync_read_rx_timestamp(timesync->port->id, &unused, i);
}

static bool send_probe(struct timed_port *timed, const uint8_t *frame, size_t length)
{
    return port_send_flagged(timesync_of(timed)->port, 0, frame, length,
                             RTE_MBUF_F_TX_IEEE1588_TMST);
}

static int64_t read_clock_ns(struct timed_port *timed)
{
    struct timespec time = {0};
    rte_eth_timesync_read_time(timesync_of(timed)->port->id, &time);
    return (int64_t)rte_timespec_to_ns(&time);
}

bool timesync_open(struct port *port, const struct rte_eth_conf *settings)
{
    struct timesync *timesync = allocate(1, sizeof *timesync);
    timesync->port = port;
    timesync->timed = (struct timed_port){.clock_index = -1,
                                          .prepare = prepare,
                                          .forget = forget,
                                          .send = send_probe,
                                          .read_departure = read_departure,
                                          .read_arrival = read_arrival,
                                          .read_clock_ns = read_clock_ns};
    port->timed = &timesync->timed;
    if (settings->rxmode.offloads & RTE_ETH_RX_OFFLOAD_TIMESTAMP &&
        rte_mbuf_dyn_rx_timestamp_register(&timesync->field_at, &timesync->field_flag) != 0)
        return fail("DPDK has no room for a timestamp in its mbufs");
    for (uint16_t queue = 0; queue < port->queues; queue++)
        if (!rte_eth_add_rx_callback(port->id, queue, take_probes, timesync))
            return fail("DPDK could not add a receive callback: %s", rte_strerror(rte_errno));
    return true;
}
