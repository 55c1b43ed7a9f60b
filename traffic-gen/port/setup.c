#include "setup.h"

#include <stdlib.h>
#include <sys/socket.h>

#include "capture_file.h"
#include "common/mac.h"
#include "common/memory.h"
#include "common/nic_use.h"
#include "common/process.h"
#include "device.h"
#include "model.h"
#include "packet/stamp.h"
#include "pci.h"
#include "timestamping.h"

#define FALLBACK_MAC "02:00:00:00:00:01" /* for a port that has none of its own */

/* A frame counts against its socket's send buffer while it waits in the DUT's ring. If that buffer
 * filled before the ring did, a slow DUT would hold the tester back and not drop frames. */
static bool enlarge_xdp_send_buffers(void)
{
    const int bytes = 64 << 20, descriptors_max = 1024;
    for (int descriptor = 0; descriptor < descriptors_max; descriptor++) {
        int domain;
        if (getsockopt(descriptor, SOL_SOCKET, SO_DOMAIN, &domain, &(socklen_t){sizeof domain}) ||
            domain != AF_XDP)
            continue;
        if (setsockopt(descriptor, SOL_SOCKET, SO_SNDBUFFORCE, &bytes, sizeof bytes))
            return fail("cannot enlarge an AF_XDP socket's send buffer: %m");
    }
    return true;
}

static bool open_virtual(struct port *port)
{
    return device_open_virtual(port, "");
}

static bool open_file(struct port *port)
{
    port->file = capture_file_create(LAUNCH_FIRST_FILE, port->name);
    return port->file;
}

/* A virtual link that need not be unused is one that a lab has made for us, and set up as it wants.
 */
static bool find_interface(struct port *port)
{
    struct interface hardware;
    if (!interface_read(port->name, &hardware) ||
        (port->wants_timestamps && !timestamping_check(port->name)))
        return false;
    if (!port->must_be_unused && !*hardware.bus)
        return true;
    port->nic = NIC_KERNEL;
    port->node = pci_numa_node(hardware.bus);
    port->promiscuous =
        port->has_mac && memcmp(&port->identity.mac, &hardware.mac, sizeof hardware.mac) != 0;
    memcpy(port->driver, hardware.driver, sizeof port->driver);
    return true;
}

static bool open_interface(struct port *port)
{
    AUTO_CLOSE int program = port->wants_timestamps ? timestamping_program() : -1;
    if (port->wants_timestamps && program < 0)
        return false;
    AUTO_FREE char *more = program < 0 ? format_text(",queue_count=%u", port->queues)
                                       : format_text(",queue_count=%u,xdp_prog=/proc/self/fd/%d",
                                                     port->queues, program);
    return device_open_virtual(port, more) && enlarge_xdp_send_buffers() &&
           (!port->wants_timestamps || timestamping_open(port));
}

static bool find_pci(struct port *port)
{
    char address[PCI_ADDRESS_BYTES];
    if (!pci_find(port->name, address))
        return false;
    free(port->name);
    port->name = format_text("%s", address);
    port->nic = NIC_DPDK;
    port->node = pci_numa_node(address);
    return true;
}

static bool find_model(struct port *port)
{
    port->nic = NIC_DPDK;
    return true;
}

static bool open_model(struct port *port)
{
    if (!device_add_virtual(port, "") || !model_attach(port->id, port->model))
        return false;
    port->ethdev = &model_ethdev;
    return device_open_nic(port);
}

/* The null port is fed as a NIC is, so that a benchmark pays what a lab does. A driver that takes
 * fewer frames at a time splits the burst itself. */
static const struct port_kind kinds[] = {
    {"null", BATCH, .driver = "net_null", .arguments = "no-rx=1", .open = open_virtual},
    {"loop", BATCH, .receives = true, .driver = "net_ring", .arguments = "", .open = open_virtual},
    {"pcap", 1, .open = open_file},
    {"interface", 32, .receives = true, .driver = "net_af_xdp",
     .arguments = "busy_budget=0,iface=", .find = find_interface, .open = open_interface},
    {"vhost", 32, .receives = true, .sends_into_dut = true, .driver = "net_vhost",
     .arguments = "iface=", .open = open_virtual},
    {"pci", BATCH, .receives = true, .find = find_pci, .open = device_open_pci},
    {"model", BATCH, .receives = true, .is_model = true, .driver = "net_null", .arguments = "",
     .find = find_model, .open = open_model},
};

static bool blame(const struct port *port)
{
    return fail_context("%s port '%s'", port->kind->name, port->name);
}

bool port_find(struct port *port, const json_t *description, unsigned frame_bytes)
{
    const char *kind, *name = "", *mac = NULL;
    int must_be_unused = false;
    if (!unpack(description, "{s:s, s?s, s?s, s?b}", "kind", &kind, "name", &name, "mac", &mac,
                "must_be_unused", &must_be_unused))
        return false;
    *port = (struct port){.ethdev = &dpdk_ethdev,
                          .name = format_text("%s", name),
                          .model = json_object_get(description, "model"),
                          .frame_bytes = frame_bytes,
                          .must_be_unused = must_be_unused,
                          .has_mac = mac,
                          .node = -1};
    port->wants_timestamps = json_is_true(json_object_get(description, "timestamps"));
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (strcmp(kind, kinds[i].name) == 0)
            port->kind = &kinds[i];
    if (!port->kind)
        return fail("unknown kind of port '%s'", kind);
    return (parse_mac(mac ? mac : FALLBACK_MAC, &port->identity.mac) &&
            (!port->kind->find || port->kind->find(port))) ||
           blame(port);
}

bool port_check(const struct port *port, const json_t *pci_addresses)
{
    if (port->nic == NIC_KERNEL)
        return ((!port->must_be_unused || nic_check_unused(port->name)) &&
                link_check(port->name)) ||
               blame(port);
    return !port_is_physical(port) || pci_check(port->name, pci_addresses) || blame(port);
}

bool port_take(struct port *port)
{
    if (port->nic == NIC_KERNEL)
        return link_take(port->name, device_mtu(port), port->queues, port->promiscuous) ||
               blame(port);
    return !port_is_physical(port) || pci_take(port->name) || blame(port);
}

bool port_open(struct port *port)
{
    return port->kind->open(port) || (port->kind->open != open_file && blame(port));
}

void port_close(struct port *port)
{
    if (port->file)
        capture_file_close(port->file);
    else if (port->pools[0] && rte_eth_dev_stop(port->id) == 0)
        rte_eth_dev_close(port->id);
    if (port->ethdev == &model_ethdev)
        model_detach(port->id);
    if (port->timed && port->timed->close)
        port->timed->close(port->timed);
    free(port->timed);
    free(port->name);
    *port = (struct port){0};
}

struct link_status port_status(const struct port *port)
{
    return port->nic == NIC_DPDK     ? device_status(port)
           : port->nic == NIC_KERNEL ? link_status(port->name)
                                     : (struct link_status){.up = true};
}

json_t *port_describe(const struct port *port)
{
    struct link_status status = port_status(port);
    json_t *offloads = json_array();
    if (port->fast_free)
        json_array_append_new(offloads, json_string("fast_free"));
    if (port->rss)
        json_array_append_new(offloads, json_string("rss"));
    return json_pack("{s:o, s:o, s:o, s:s?, s:o, s:o, s:i, s:b}", "mac",
                     json_mac(&port->identity.mac), "speed_mbps",
                     status.speed_mbps ? json_integer(status.speed_mbps) : json_null(), "numa_node",
                     port->node < 0 ? json_null() : json_integer(port->node), "driver",
                     *port->driver ? port->driver : port->kind->driver, "pause",
                     status.knows_pause ? json_boolean(status.pause) : json_null(), "offloads",
                     offloads, "queues", port->queues, "promiscuous", port->promiscuous);
}
