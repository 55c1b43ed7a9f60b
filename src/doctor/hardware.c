/* What a machine can do: its CPUs and NICs, and what DPDK needs to drive those. */
#include <fnmatch.h>
#include <stdlib.h>
#include <sys/param.h>

#include "checks.h"
#include "common/memory.h"

#define PCI_FOLDER "/sys/bus/pci/devices/"
#define NODE_FOLDER "/sys/devices/system/node/"
enum { MEGABYTES_PER_CORE = 100 }; /* about what two PCI ports take, without jumbo frames */

/* A lab file may leave out the domain. */
static char *device_folder(const char *port)
{
    if (!port_is_pci(port))
        return format_text("/sys/class/net/%s/device", port);
    return format_text(PCI_FOLDER "%s%s", strchr(port, ':') == strrchr(port, ':') ? "0000:" : "",
                       port);
}

static int node_of(const struct inventory *inventory, const char *port)
{
    AUTO_FREE char *folder = device_folder(port);
    const char *node = reading(inventory->readings, "%s/numa_node", folder);
    return node ? atoi(node) : -1;
}

static bool has_pci_port(const struct inventory *inventory)
{
    for (size_t i = 0; i < json_array_size(inventory->ports); i++)
        if (port_is_pci(list_text(inventory->ports, i)))
            return true;
    return false;
}

void check_cpus(const struct inventory *inventory, const struct check_output *output)
{
    cpu_set_t online = cpu_list_parse(reading(inventory->readings, CPU_FOLDER "online")), absent;
    CPU_OR(&absent, &online, &inventory->cores);
    CPU_XOR(&absent, &absent, &online);
    AUTO_FREE char *list = cpu_list_format(&absent),
                   *fix = format_text("sudo chcpu --enable %s", list);
    if (*list)
        finding_add(output, HEALTH_PROBLEM, fix, "the lab file lists CPUs that are not online: %s",
                    list);
    else if (CPU_COUNT(&online) < 2 && !inventory->ports)
        finding_add(output, HEALTH_LACKING, "fwdlab run lookup # needs only one",
                    "one CPU; a router on this machine needs a second");
    else
        finding_add(output, HEALTH_OK, NULL, "%d online", CPU_COUNT(&online));
}

/* What follows `label` in `text`, up to one of `ends`; or `otherwise`. */
static char *word_after(const char *text, const char *label, const char *ends,
                        const char *otherwise)
{
    const char *at = text ? strstr(text, label) : NULL;
    at = at ? at + strlen(label) : otherwise;
    return format_text("%.*s", (int)strcspn(at, ends), at);
}

static void describe_nic(const struct inventory *inventory, const struct check_output *output,
                         const char *address)
{
    AUTO_FREE char *pattern = format_text(PCI_FOLDER "%s/*net/*/ifindex", address);
    AUTO_FREE char *interface =
        word_after(readings_find(inventory->readings, pattern, NULL), "/net/", "/", "none");
    AUTO_FREE char *driver = word_after(
        reading(inventory->readings, PCI_FOLDER "%s/uevent", address), "DRIVER=", "\n", "none");
    int node = node_of(inventory, address);
    AUTO_FREE char *place = format_text(node < 0 ? "any" : "%d", node);
    finding_add(output, HEALTH_OK, NULL, "%s: driver %s, interface %s, NUMA node %s", address,
                driver, interface, place);
}

static void list_nics(const struct inventory *inventory, const struct check_output *output)
{
    size_t before = json_array_size(output->findings);
    const char *path;
    json_t *text;
    json_object_foreach((json_t *)inventory->readings, path, text) {
        if (fnmatch(PCI_FOLDER "*/class", path, 0) != 0 ||
            fnmatch("0x02*", json_string_value(text), 0) != 0)
            continue;
        AUTO_FREE char *address = word_after(path, PCI_FOLDER, "/", "");
        describe_nic(inventory, output, address);
    }
    if (json_array_size(output->findings) == before)
        finding_add(output, HEALTH_OK, NULL, "no PCI NIC; only a lab file needs one");
}

/* DPDK's ice takes no port without the package, and the kernel's changes no queue under RDMA. */
static void check_ice(const struct inventory *inventory, const struct check_output *output,
                      const char *port, const char *folder)
{
    AUTO_FREE char *rdma = format_text("%s/infiniband/*", folder);
    AUTO_FREE char *driver =
        word_after(reading(inventory->readings, "%s/uevent", folder), "DRIVER=", "\n", "");
    if (strcmp(driver, "ice") != 0)
        return;
    if (!port_is_pci(port) && readings_find(inventory->readings, rdma, NULL))
        finding_add(output, HEALTH_PROBLEM, "sudo modprobe -r irdma",
                    "irdma has port %s, so ice will refuse to change its queues", port);
    if (port_is_pci(port) && !readings_find(inventory->readings, "*/ice/ddp/ice*.pkg", NULL))
        finding_add(output, HEALTH_PROBLEM,
                    "sudo apt-get install firmware-misc-nonfree # or unpack ice.pkg.xz or .zst",
                    "DPDK needs /lib/firmware/intel/ice/ddp/ice.pkg for port %s", port);
}

void check_nics(const struct inventory *inventory, const struct check_output *output)
{
    list_nics(inventory, output);
    for (size_t i = 0; i < json_array_size(inventory->ports); i++) {
        const char *port = list_text(inventory->ports, i);
        AUTO_FREE char *folder = device_folder(port);
        if (port_is_pci(port) ? !reading(inventory->readings, "%s/class", folder)
                              : !reading(inventory->readings, "/sys/class/net/%s/ifindex", port))
            finding_add(output, HEALTH_PROBLEM, "ls -l /sys/class/net # and correct the lab file",
                        "there is no port %s", port);
        check_ice(inventory, output, port, folder);
    }
}

/* It is never a problem here: mlx5 does without, and the probe tells about the others. */
void check_iommu(const struct inventory *inventory, const struct check_output *output)
{
    AUTO_FREE char *fix = fix_by_boot_arguments("iommu", "intel_iommu=on iommu=pt");
    if (readings_find(inventory->readings, "/sys/class/iommu/*", NULL))
        finding_add(output, HEALTH_OK, NULL, "on, so PCI ports can go to vfio-pci");
    else
        finding_add(output, HEALTH_LACKING, fix,
                    "off, and most PCI ports need it; the firmware must enable VT-d or AMD-Vi too");
}

void check_huge_pages(const struct inventory *inventory, const struct check_output *output)
{
    const char *pages =
        reading(inventory->readings, "/sys/kernel/mm/hugepages/hugepages-2048kB/free_hugepages");
    AUTO_FREE char *kilobytes =
        word_after(reading(inventory->readings, "/proc/meminfo"), "MemAvailable:", "\n", "0");
    long reserved = pages ? 2 * atol(pages) : 0, available = atol(kilobytes) / 1024;
    long needed = MEGABYTES_PER_CORE * MAX(1L, CPU_COUNT(&inventory->cores));
    enum health bad = has_pci_port(inventory) ? HEALTH_PROBLEM : HEALTH_LACKING;
    AUTO_FREE char *arguments = format_text("hugepagesz=2M hugepages=%ld", needed / 2);
    AUTO_FREE char *fix = fix_by_boot_arguments("huge-pages", arguments);
    if (!pages)
        finding_add(output, bad, "sudo apt-get install linux-image-amd64 # then boot it",
                    "the kernel has no 2 MB pages, which PCI ports need");
    else if (reserved + available < needed)
        finding_add(output, bad, fix, "PCI ports need about %ld MB, and only %ld MB is to be had",
                    needed, reserved + available);
    else
        finding_add(
            output, HEALTH_OK, NULL,
            "%ld MB reserved and free; PCI ports take about %ld MB, and add what is lacking "
            "themselves",
            reserved, needed);
}

void check_journal(const struct inventory *inventory, const struct check_output *output)
{
    const char *journal = readings_find(inventory->readings, "/run/fwdlab-gen.undo.*", NULL);
    if (journal)
        finding_add(output, HEALTH_NOISE, "sudo fwdlab-gen --give-back",
                    "%s lists NICs that another run has, or had when it was killed", journal);
}

static void check_port_node(const struct inventory *inventory, const struct check_output *output,
                            const char *port)
{
    int node = node_of(inventory, port);
    const char *list = reading(inventory->readings, NODE_FOLDER "node%d/cpulist", node);
    if (!list)
        return;
    cpu_set_t near = cpu_list_parse(list), far;
    CPU_AND(&near, &near, &inventory->cores);
    CPU_XOR(&far, &near, &inventory->cores);
    AUTO_FREE char *far_list = cpu_list_format(&far);
    AUTO_FREE char *fix = format_text("$EDITOR LAB.lua # choose cores among %s", list);
    if (*far_list)
        finding_add(output, HEALTH_NOISE, fix, "port %s is on node %d, and these cores are not: %s",
                    port, node, far_list);
    else
        finding_add(output, HEALTH_OK, NULL, "port %s is on node %d, with CPUs %s", port, node,
                    list);
}

void check_numa(const struct inventory *inventory, const struct check_output *output)
{
    if (!readings_find(inventory->readings, NODE_FOLDER "node[1-9]*", NULL)) {
        finding_add(output, HEALTH_OK, NULL, "one node");
        return;
    }
    const char *balancing = reading(inventory->readings, "/proc/sys/kernel/numa_balancing");
    if (balancing && atoi(balancing))
        finding_add(output, HEALTH_NOISE, "sudo sysctl kernel.numa_balancing=0",
                    "the kernel moves pages between nodes while they are in use");
    else
        finding_add(output, HEALTH_OK, NULL, "several nodes, and pages stay where they are");
    for (size_t i = 0; i < json_array_size(inventory->ports); i++)
        check_port_node(inventory, output, list_text(inventory->ports, i));
}
