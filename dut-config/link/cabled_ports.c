#include "cabled_ports.h"

#include <fcntl.h>
#include <glob.h>
#include <net/if.h>
#include <netlink/route/addr.h>
#include <unistd.h>

#include "common/file.h"
#include "namespace.h"
#include "netlink.h"
#include "packet/space.h"

static const char *const side_names[SIDE_COUNT] = {"in", "out"};

static struct port {
    char name[IF_NAMESIZE];
    unsigned mtu;
    bool was_up, is_taken, has_moved;
    json_t *settings; /* its sysctls by path, which a change of namespace resets */
} ports[SIDE_COUNT];
static size_t port_count;

static json_t *read_settings(const char *name)
{
    json_t *settings = json_object();
    AUTO(globfree) glob_t files = {0};
    AUTO_FREE char *pattern = format_text("/proc/sys/net/ipv[46]/*/%s/*", name);
    glob(pattern, 0, NULL, &files);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        /* These two are older names, in other units, whose use the kernel complains of. */
        const char *leaf = basename(files.gl_pathv[i]);
        if (strcmp(leaf, "retrans_time") == 0 || strcmp(leaf, "base_reachable_time") == 0)
            continue;
        AUTO_FREE char *text = file_read_text("%s", files.gl_pathv[i]);
        if (text)
            json_object_set_new_nocheck(settings, files.gl_pathv[i], json_text(text));
    }
    return settings;
}

static bool write_settings(json_t *settings)
{
    const char *path;
    json_t *value;
    bool written = true;
    json_object_foreach(settings, path, value) {
        AUTO_FREE char *text = file_read_text("%s", path);
        if (text && strcmp(text, json_string_value(value)) != 0)
            written &= file_write_text(json_string_value(value), "%s", path);
    }
    return written;
}

bool port_note(struct nl_sock *home, const char *name)
{
    AUTO_LINK struct rtnl_link *link = NULL;
    if (!netlink_checked(rtnl_link_get_kernel(home, 0, name, &link), "find link", name))
        return false;
    struct port *port = &ports[port_count++];
    *port = (struct port){.mtu = rtnl_link_get_mtu(link),
                          .was_up = rtnl_link_get_flags(link) & IFF_UP,
                          .settings = read_settings(rtnl_link_get_name(link))};
    snprintf(port->name, sizeof port->name, "%s", rtnl_link_get_name(link));
    return true;
}

struct change {
    const char *name; /* NULL keeps it */
    unsigned mtu;     /* 0 keeps it */
    bool up;
    int namespace; /* a descriptor; -1 keeps it */
};

static int change_link(struct nl_sock *socket, const char *name, struct change wanted)
{
    AUTO_LINK struct rtnl_link *link = NULL;
    AUTO_LINK struct rtnl_link *change = rtnl_link_alloc();
    int result = rtnl_link_get_kernel(socket, 0, name, &link);
    if (wanted.name)
        rtnl_link_set_name(change, wanted.name);
    if (wanted.mtu)
        rtnl_link_set_mtu(change, wanted.mtu);
    if (wanted.namespace >= 0)
        rtnl_link_set_ns_fd(change, wanted.namespace);
    (wanted.up ? rtnl_link_set_flags : rtnl_link_unset_flags)(change, IFF_UP);
    return result < 0 ? result : rtnl_link_change(socket, link, change, 0);
}

static bool set_link(struct nl_sock *socket, const char *name, unsigned mtu, bool up)
{
    return netlink_checked(change_link(socket, name, (struct change){NULL, mtu, up, -1}),
                           mtu ? "set the MTU of" : "take down", name);
}

static bool take(struct nl_sock *home, enum side side, int namespace)
{
    struct port *port = &ports[side];
    if (!set_link(home, port->name, 0, false))
        return false;
    int result = change_link(home, port->name,
                             (struct change){.name = side_names[side], .namespace = namespace});
    if (result == -NLE_INVAL && namespace >= 0)
        return fail("the driver of %s keeps it in its namespace; say namespace = false in the lab "
                    "file's dut",
                    port->name);
    port->is_taken = netlink_checked(result, "take", port->name);
    port->has_moved = namespace >= 0;
    return port->is_taken;
}

bool ports_take(struct nl_sock *home, int mtu, bool moves)
{
    AUTO_CLOSE int namespace = moves ? open("/proc/thread-self/ns/net", O_RDONLY | O_CLOEXEC) : -1;
    for (enum side side = 0; side < SIDE_COUNT; side++)
        if (!take(home, side, namespace) ||
            !set_link(netlink_socket(), side_names[side], (unsigned)mtu, false))
            return false;
    return true;
}

static void remove_addresses(const char *name)
{
    struct nl_cache *addresses = NULL;
    int index = (int)if_nametoindex(name);
    if (rtnl_addr_alloc_cache(netlink_socket(), &addresses) < 0)
        return;
    for (struct nl_object *item = nl_cache_get_first(addresses); item;
         item = nl_cache_get_next(item))
        if (rtnl_addr_get_ifindex((struct rtnl_addr *)item) == index)
            rtnl_addr_delete(netlink_socket(), (struct rtnl_addr *)item, 0);
    nl_cache_free(addresses);
}

/* Its routes and neighbors go when it goes down. */
static bool send_home(enum side side)
{
    const struct port *port = &ports[side];
    const char *name = side_names[side];
    if (!set_link(netlink_socket(), name, 0, false))
        return false;
    remove_addresses(name);
    struct change change = {.name = port->name,
                            .namespace = port->has_moved ? namespace_home() : -1};
    return netlink_checked(change_link(netlink_socket(), name, change), "give back", port->name);
}

bool ports_send_home(void)
{
    bool sent = true;
    for (enum side side = 0; side < SIDE_COUNT; side++)
        sent &= !ports[side].is_taken || send_home(side);
    return sent;
}

bool ports_restore(struct nl_sock *home)
{
    bool restored = true;
    for (const struct port *port = ports; port < ports + port_count; port++) {
        restored &= !port->is_taken || (set_link(home, port->name, port->mtu, false) &&
                                        write_settings(port->settings));
        restored &= !port->was_up || set_link(home, port->name, port->mtu, true);
    }
    return restored;
}
