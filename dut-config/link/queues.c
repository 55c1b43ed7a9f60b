#include "queues.h"

#include <ctype.h>
#include <glob.h>
#include <linux/ethtool.h>
#include <stdlib.h>
#include <string.h>

#include "common/cpu_choice.h"
#include "common/cpu_times.h"
#include "common/ethtool.h"
#include "common/file.h"
#include "common/interface.h"
#include "common/journal.h"
#include "common/memory.h"
#include "common/nic_statistics.h"
#include "names.h"
#include "xps.h"

#define AFFINITY "/proc/irq/%s/smp_affinity_list"

static json_t *pins; /* the CPU that each IRQ got */

bool queues_set(const char *link, unsigned count)
{
    struct ethtool_channels channels = {.cmd = ETHTOOL_GCHANNELS};
    interface_ethtool(link, &channels);
    unsigned most = channels.combined_count ? channels.max_combined : channels.max_rx;
    if (count > 1 && count > most)
        return fail_unsupported("dut_cores=%u needs as many queues, and link %s has at most %u",
                                count, link, most ? most : 1);
    ethtool_refuse_pause_frames(link); /* with them, one full queue of ixgbe stops all */
    nic_statistics_hasten(link);
    return ethtool_set_queues(link, count);
}

/* The number at the end of names such as "in-TxRx-3" and "mlx5_comp3@pci:0000:01:00.0", or 0. */
static size_t queue_of(const char *action)
{
    const char *digits = action + strcspn(action, "@");
    while (digits > action && isdigit((unsigned char)digits[-1]))
        digits--;
    return strtoul(digits, NULL, 10);
}

static bool is_where_it_was_put(const char *irq, json_int_t cpu)
{
    AUTO_FREE char *found = file_read_text(AFFINITY, irq), *wanted = format_text("%lld", cpu);
    return found && strcmp(found, wanted) == 0;
}

/* A virtio NIC's IRQs are its parent's. */
static void find_irqs(const char *link, glob_t *irqs)
{
    char name[IF_NAMESIZE];
    link = link_own_name(link, name);
    AUTO_FREE char *own = format_text("/sys/class/net/%s/device/msi_irqs/*", link);
    AUTO_FREE char *parents =
        format_text("/sys/class/net/%s/device/../virtio*/../msi_irqs/*", link);
    if (glob(own, 0, NULL, irqs) != 0)
        glob(parents, 0, NULL, irqs);
}

bool irqs_record(const char *link)
{
    AUTO(globfree) glob_t irqs = {0};
    find_irqs(link, &irqs);
    json_t *lists = json_object();
    for (size_t i = 0; i < irqs.gl_pathc; i++) {
        AUTO_FREE char *path = format_text(AFFINITY, basename(irqs.gl_pathv[i]));
        AUTO_FREE char *list = file_read_text("%s", path);
        if (list)
            json_object_set_new(lists, path, json_string(list));
    }
    return journal_record("writes", lists);
}

static bool pin(const char *irq, json_t *cpu)
{
    AUTO_FREE char *text = format_text("%lld", json_integer_value(cpu));
    if (!file_write_text(text, AFFINITY, irq))
        return false;
    json_object_set(pins, irq, cpu);
    return is_where_it_was_put(irq, json_integer_value(cpu)) ||
           fail("IRQ %s was given CPU %s, and reads back otherwise", irq, text);
}

/* Adds each IRQ's CPU to `named`, by the IRQ's name. */
static bool pin_link(const char *link, const json_t *cpus, json_t *named)
{
    AUTO(globfree) glob_t irqs = {0};
    find_irqs(link, &irqs);
    if (!irqs_record(link))
        return false;
    if (!irqs.gl_pathc && json_array_size(cpus) > 1)
        return fail_unsupported("link %s has no MSI interrupts to spread over dut_cores", link);
    for (size_t i = 0; i < irqs.gl_pathc; i++) {
        const char *irq = basename(irqs.gl_pathv[i]);
        AUTO_FREE char *action = file_read_text("/sys/kernel/irq/%s/actions", irq);
        if (!action || !*action)
            continue;
        json_t *cpu = json_array_get(cpus, queue_of(action) % json_array_size(cpus));
        if (!pin(irq, cpu))
            return false;
        json_object_set(named, action, cpu);
    }
    return true;
}

/* A virtio NIC's node is its parent's. */
static int node_of(const char *link)
{
    char name[IF_NAMESIZE];
    link = link_own_name(link, name);
    AUTO_FREE char *own = file_read_text("/sys/class/net/%s/device/numa_node", link);
    AUTO_FREE char *parents = file_read_text("/sys/class/net/%s/device/../numa_node", link);
    return own ? atoi(own) : parents ? atoi(parents) : -1;
}

static json_t *choose_cpus(size_t count)
{
    json_auto_t *cpus = cpus_choose(cpu_candidates_find(node_of("in")), count);
    if (json_array_size(cpus) == count)
        return json_incref(cpus);
    return result_of(
        fail_unsupported("dut_cores=%zu, and the DUT has %zu", count, json_array_size(cpus)));
}

static bool check_online(const json_t *cpus)
{
    AUTO_FREE char *times = cpu_times_read();
    for (size_t i = 0; times && i < json_array_size(cpus); i++) {
        json_int_t cpu = json_integer_value(json_array_get(cpus, i));
        if (cpu < 0 || !cpu_times_find(times, (int)cpu, &(struct cpu_times){0}))
            return fail_unsupported("the DUT has no CPU %lld online", cpu);
    }
    return times && (json_array_size(cpus) || fail("no CPU was given"));
}

/* "cpus" is a list or a count. Many drivers ask for their IRQs only once the link is up,
 * and for new ones whenever they reset it. */
json_t *op_pin(const struct message *request)
{
    json_t *wish = json_object_get(request->body, "cpus");
    json_auto_t *cpus =
        json_is_array(wish) ? json_incref(wish) : choose_cpus((size_t)json_integer_value(wish));
    json_auto_t *named = json_object();
    json_decref(pins);
    pins = json_object();
    if (!cpus || !check_online(cpus) || !pin_link("in", cpus, named) ||
        !pin_link("out", cpus, named) || !xps_set("in", cpus) || !xps_set("out", cpus))
        return NULL;
    return json_pack("{s:O, s:O, s:o}", "cores", cpus, "irqs", named, "rss_udp_ports",
                     ethtool_hashes_udp_ports("in"));
}

/* The IRQs that something has moved since. */
json_t *op_moved_irqs(const struct message *request)
{
    (void)request;
    json_t *moved = json_array(), *cpu;
    const char *irq;
    json_object_foreach(pins, irq, cpu)
        if (!is_where_it_was_put(irq, json_integer_value(cpu)))
            json_array_append_new(moved, json_string(irq));
    return moved;
}

/* The frames that the first "queues" receive queues of link "name" have had so far. */
json_t *op_queue_frames(const struct message *request)
{
    const char *name;
    int count;
    if (!unpack(request->body, "{s:s, s:i}", "name", &name, "queues", &count))
        return NULL;
    json_auto_t *statistics = nic_statistics(name);
    return json_pack("{s:o}", "frames", nic_queue_frames(statistics, (size_t)count));
}
