/* Reads the counters that the kernel keeps anyway, so that counting adds nothing to the path being
 * measured. The result is one flat object of whole numbers, for the controller to subtract. */
#include <stdlib.h>
#include <unistd.h>

#include "common/file.h"
#include "link/netlink.h"
#include "observe.h"
#include "path/flower.h"
#include "path/xdp.h"
#include "tables.h"

static void put(json_t *counters, const char *group, const char *name, uint64_t value)
{
    AUTO_FREE char *key = format_text("%s.%s", group, name);
    json_object_set_new(counters, key, json_integer((json_int_t)value));
}

static bool read_link(json_t *counters, const char *name)
{
    static const struct {
        const char *name;
        rtnl_link_stat_id_t id;
    } statistics[] = {
        {"rx_packets", RTNL_LINK_RX_PACKETS},   {"tx_packets", RTNL_LINK_TX_PACKETS},
        {"rx_dropped", RTNL_LINK_RX_DROPPED},   {"tx_dropped", RTNL_LINK_TX_DROPPED},
        {"rx_missed", RTNL_LINK_RX_MISSED_ERR},
    };
    AUTO_LINK struct rtnl_link *link = netlink_link(name);
    for (size_t i = 0; link && i < COUNT_OF(statistics); i++)
        put(counters, name, statistics[i].name, rtnl_link_get_stat(link, statistics[i].id));
    return link;
}

/* Pairs of lines: "Group: Name Name ...", then "Group: 1 2 ...". */
static void read_ipv4_table(json_t *counters, const char *path)
{
    AUTO_FREE char *text = file_read_text("%s", path);
    for (char *rest = text; rest;) {
        char *names = strsep(&rest, "\n"), *values = strsep(&rest, "\n");
        const char *group = strsep(&names, ":");
        strsep(&values, ":");
        while (names && values) {
            const char *name = strsep(&names, " "), *value = strsep(&values, " ");
            if (*name && (strncmp(group, "Ip", 2) == 0 || strcmp(name, "IPReversePathFilter") == 0))
                put(counters, "ip", name, strtoull(value, NULL, 10));
        }
    }
}

/* Lines of "Ip6Name 1". */
static void read_ipv6_table(json_t *counters)
{
    AUTO_FREE char *text = file_read_text("/proc/net/snmp6");
    for (char *rest = text; rest;) {
        char *value = strsep(&rest, "\n");
        const char *name = strsep(&value, " \t");
        if (value && strncmp(name, "Ip6", 3) == 0)
            put(counters, "ip", name + 3, strtoull(value, NULL, 10));
    }
}

/* The time that the threads have run. Those that are 0 do not exist. */
static bool read_thread_time(json_t *counters, const json_t *threads)
{
    for (size_t i = 0; i < json_array_size(threads); i++) {
        AUTO_FREE char *text = file_read_text("/proc/%d/schedstat",
                                              (int)json_integer_value(json_array_get(threads, i)));
        if (text)
            json_add_count(counters, "cpu.busy_ns", strtoll(text, NULL, 10));
    }
    return json_object_get(counters, "cpu.busy_ns");
}

/* The time that all CPUs have not been idle. Idle time is exact on a tickless kernel, where the
 * busy columns of /proc/stat are only samples. */
static void read_machine_time(json_t *counters)
{
    AUTO_FREE char *text = file_read_text("/proc/stat");
    if (!text)
        return;
    char *next = text + strlen("cpu");
    int64_t ticks[5]; /* user, nice, system, idle, iowait */
    for (size_t i = 0; i < COUNT_OF(ticks); i++)
        ticks[i] = strtoll(next, &next, 10);
    int64_t idle_ns = (ticks[3] + ticks[4]) * (SECOND_NS / sysconf(_SC_CLK_TCK));
    put(counters, "cpu", "busy_ns", (uint64_t)(now_ns() * sysconf(_SC_NPROCESSORS_ONLN) - idle_ns));
}

/* With no "family", only the links are read. */
json_t *op_counters(const struct message *request)
{
    int family = 0;
    json_t *threads = NULL;
    json_auto_t *counters = json_object();
    if (!unpack(request->body, "{s?i, s?o}", "family", &family, "threads", &threads) ||
        !read_link(counters, "in") || !read_link(counters, "out"))
        return NULL;
    if (family == 4) {
        read_ipv4_table(counters, "/proc/net/snmp");
        read_ipv4_table(counters, "/proc/net/netstat");
    } else if (family == 6) {
        read_ipv6_table(counters);
    }
    if (family) {
        tables_read(counters, family);
        xdp_count(counters);
        flower_count(counters);
    }
    if (family && !read_thread_time(counters, threads))
        read_machine_time(counters);
    return json_incref(counters);
}
