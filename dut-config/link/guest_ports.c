#include "guest_ports.h"

#include <net/if.h>
#include <unistd.h>

#include "common/file.h"
#include "links.h"
#include "namespace.h"
#include "netlink.h"
#include "packet/space.h"

#define STUB_MAC "02:fd:00:00:ff:ff"

static char adopted[SIDE_COUNT][IF_NAMESIZE];
static size_t adopted_count;

static struct rtnl_link *find_by_mac(struct nl_sock *socket, const struct nl_addr *mac)
{
    struct nl_cache *links = NULL;
    AUTO_LINK struct rtnl_link *wanted = rtnl_link_alloc();
    rtnl_link_set_addr(wanted, (struct nl_addr *)mac);
    if (rtnl_link_alloc_cache(socket, AF_UNSPEC, &links) < 0)
        return NULL;
    struct nl_object *link = nl_cache_find(links, OBJ_CAST(wanted));
    nl_cache_free(links);
    return (struct rtnl_link *)link;
}

static bool fetch_link(struct nl_sock *socket, const char *name, const char *mac, int mtu)
{
    AUTO_ADDRESS struct nl_addr *address = netlink_mac(mac);
    AUTO_LINK struct rtnl_link *link = address ? find_by_mac(socket, address) : NULL;
    if (!link)
        return fail("the guest has no NIC with address %s; its kernel needs VIRTIO_NET", mac);
    AUTO_LINK struct rtnl_link *change = rtnl_link_alloc();
    rtnl_link_set_ns_pid(change, getpid());
    rtnl_link_set_name(change, name);
    rtnl_link_set_mtu(change, (unsigned)mtu);
    return netlink_checked(rtnl_link_change(socket, link, change, 0), "take the NIC for", name);
}

/* Takes the NIC with this address from the guest's own namespace, and names it. */
json_t *op_adopt(const struct message *request)
{
    const char *name, *mac;
    int mtu;
    if (!unpack(request->body, "{s:s, s:s, s:i}", "name", &name, "mac", &mac, "mtu", &mtu))
        return NULL;
    if (adopted_count == SIDE_COUNT || !namespace_enter_home())
        return result_of(fail("there is no NIC to take"));
    struct nl_sock *socket = netlink_open();
    namespace_leave_home();
    bool taken = fetch_link(socket, name, mac, mtu);
    nl_socket_free(socket);
    if (taken)
        snprintf(adopted[adopted_count++], IF_NAMESIZE, "%s", name);
    return result_of(taken);
}

/* The kernel would do it when the namespace ends, but in its own time, beside the next trial. */
static bool give_back(const char *name)
{
    AUTO_LINK struct rtnl_link *link = netlink_link(name);
    AUTO_LINK struct rtnl_link *change = rtnl_link_alloc();
    rtnl_link_set_ns_fd(change, namespace_home());
    return link &&
           netlink_checked(rtnl_link_change(netlink_socket(), link, change, 0), "give back", name);
}

bool guest_ports_give_back(void)
{
    for (; adopted_count; adopted_count--)
        if (!give_back(adopted[adopted_count - 1]))
            return false;
    AUTO_LINK struct rtnl_link *stub = netlink_link("out"); /* its routes go with it */
    return !stub || netlink_checked(rtnl_link_delete(netlink_socket(), stub), "remove", "out");
}

/* A veth pair whose far end, NAME-far, is up and has an address that no frame is sent to. */
static bool make_stub(const char *name, const char *mac, int mtu)
{
    AUTO_FREE char *far = format_text("%s" FAR_END, name);
    return pair_make(name, mac, far, STUB_MAC, mtu, getpid()) && link_raise(far);
}

/* So that new links have said all that IPv6 makes them say before anything is counted. */
static void hush_new_links(void)
{
    static const char *const settings[][2] = {{"accept_dad", "0"},
                                              {"router_solicitations", "0"},
                                              {"mldv2_unsolicited_report_interval", "1"}};
    for (size_t i = 0; i < COUNT_OF(settings); i++)
        file_write_text(settings[i][1], "/proc/sys/net/ipv6/conf/default/%s", settings[i][0]);
}

/* With the first stub comes an idle one, which is no port of the router. */
json_t *op_stub(const struct message *request)
{
    const char *name, *mac;
    int mtu;
    if (!unpack(request->body, "{s:s, s:s, s:i}", "name", &name, "mac", &mac, "mtu", &mtu))
        return NULL;
    hush_new_links();
    bool has_idle =
        if_nametoindex(IDLE_LINK) || (make_stub(IDLE_LINK, STUB_MAC, mtu) && link_raise(IDLE_LINK));
    return result_of(has_idle && make_stub(name, mac, mtu));
}
