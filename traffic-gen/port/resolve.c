#include "resolve.h"

#include "common/clock.h"
#include "common/mac.h"
#include "common/memory.h"
#include "common/stop.h"
#include "packet/vector.h"

#define TIMEOUT_NS (10 * SECOND_NS)
#define REPEAT_NS (200 * MILLISECOND_NS)

/* A DUT may want to know who asks before it answers, so its own questions are answered too. */
static bool look_for_answer(const struct port *port, uint16_t queue, const struct prefix *target,
                            struct ether_addr *mac)
{
    struct rte_mbuf *frames[BATCH];
    unsigned count = rte_eth_rx_burst(port->id, queue, frames, BATCH);
    bool found = false;
    for (unsigned i = 0; i < count; i++) {
        const uint8_t *data = rte_pktmbuf_mtod(frames[i], const uint8_t *);
        uint8_t reply[NEIGHBOR_REPLY_BYTES_MAX];
        size_t length = neighbor_reply(&port->identity, data, frames[i]->data_len, reply);
        if (length)
            port_send_copy(port, queue, reply, length);
        found |=
            neighbor_read_answer(port->identity.family, target, data, frames[i]->data_len, mac);
    }
    rte_pktmbuf_free_bulk(frames, count);
    return found;
}

static bool ask(const struct port *port, const struct prefix *target, int64_t timeout_ns,
                struct ether_addr *mac)
{
    uint8_t question[NEIGHBOR_REPLY_BYTES_MAX];
    size_t length = neighbor_question(&port->identity, target, question);
    int64_t next_ns = now_ns(), end_ns = next_ns + timeout_ns;
    while (now_ns() < end_ns) {
        if (now_ns() >= next_ns) {
            port_send_copy(port, 0, question, length);
            next_ns = now_ns() + REPEAT_NS;
        }
        if (!pause_for(MILLISECOND_NS))
            return false;
        for (uint16_t queue = 0; queue < port->queues; queue++)
            if (look_for_answer(port, queue, target, mac))
                return true;
    }
    char text[PREFIX_TEXT_BYTES];
    prefix_format(target, port->identity.family, text);
    return fail_as(FAILURE_NO_LINK,
                   "nobody answered for %.*s within %g s; check the cable and the DUT's address",
                   (int)strcspn(text, "/"), text, (double)timeout_ns / 1e9);
}

json_t *resolve_neighbor(struct port *ports, size_t port_count, const json_t *request)
{
    unsigned index;
    int family, folded;
    const char *address = NULL, *source = NULL;
    json_int_t timeout_ns = TIMEOUT_NS;
    if (!unpack(request, "{s:i, s:i, s:b, s?s, s?s, s?I}", "port", &index, "family", &family,
                "folded", &folded, "address", &address, "source", &source, "timeout_ns",
                &timeout_ns))
        return NULL;
    if (index >= port_count || !ports[index].kind->receives) {
        failure_set("there is no port %u that receives", index);
        return NULL;
    }
    struct space space = space_make(family, folded);
    struct prefix target = space_host(&space, index ? SIDE_OUT : SIDE_IN, HOST_DUT);
    struct ether_addr mac;
    if (!port_take_addresses(&ports[index], index, &space, source) ||
        (address && !neighbor_parse_address(address, family, &target)) ||
        !ask(&ports[index], &target, timeout_ns, &mac))
        return NULL;
    return json_pack("{s:o}", "mac", json_mac(&mac));
}
