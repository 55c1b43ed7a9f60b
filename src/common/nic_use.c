#include "nic_use.h"

#include <net/if.h>
#include <netlink/route/addr.h>
#include <netlink/route/link.h>
#include <netlink/route/route.h>
#include <stdlib.h>
#include <string.h>

#include "memory.h"

enum { TEXT_BYTES = 64 };

/* Each of these looks at one object of the kernel's, and fails if it uses the interface. */
static bool check_link(struct nl_object *object, int index)
{
    struct rtnl_link *link = (struct rtnl_link *)object;
    char master[IF_NAMESIZE] = "";
    int32_t elsewhere;
    if (rtnl_link_get_ifindex(link) == index)
        return !if_indextoname((unsigned)rtnl_link_get_master(link), master) ||
               fail("has the master %s", master);
    const char *type = rtnl_link_get_type(link);
    bool is_peer = type && strcmp(type, "veth") == 0;
    return rtnl_link_get_link(link) != index || is_peer ||
           rtnl_link_get_link_netnsid(link, &elsewhere) == 0 ||
           fail("carries the interface %s", rtnl_link_get_name(link));
}

static bool check_address(struct nl_object *object, int index)
{
    struct rtnl_addr *address = (struct rtnl_addr *)object;
    char text[TEXT_BYTES];
    return rtnl_addr_get_ifindex(address) != index ||
           (rtnl_addr_get_family(address) == AF_INET6 &&
            rtnl_addr_get_scope(address) == RT_SCOPE_LINK) ||
           fail("has the address %s", nl_addr2str(rtnl_addr_get_local(address), text, sizeof text));
}

static bool comes_with_ipv6(struct rtnl_route *route, const char *destination)
{
    return rtnl_route_get_family(route) == AF_INET6 &&
           (strncmp(destination, "fe80:", strlen("fe80:")) == 0 ||
            strcmp(destination, "ff00::/8") == 0);
}

static bool check_route(struct nl_object *object, int index)
{
    struct rtnl_route *route = (struct rtnl_route *)object;
    struct nl_addr *destination = rtnl_route_get_dst(route);
    for (int i = 0; i < rtnl_route_get_nnexthops(route); i++) {
        char text[TEXT_BYTES] = "default";
        if (rtnl_route_nh_get_ifindex(rtnl_route_nexthop_n(route, i)) != index)
            continue;
        if (nl_addr_get_prefixlen(destination))
            nl_addr2str(destination, text, sizeof text);
        return comes_with_ipv6(route, text) || fail("has the route %s", text);
    }
    return true;
}

static const struct {
    const char *cache;
    bool (*check)(struct nl_object *object, int index);
} uses[] = {
    {"route/link", check_link}, {"route/addr", check_address}, {"route/route", check_route}};

static bool check_all(struct nl_sock *socket, size_t use, int index)
{
    struct nl_cache *cache = NULL;
    int result = nl_cache_alloc_name(uses[use].cache, &cache);
    if (result == 0)
        result = nl_cache_refill(socket, cache);
    bool unused = result >= 0 || fail("cannot be examined: %s", nl_geterror(result));
    for (struct nl_object *object = unused ? nl_cache_get_first(cache) : NULL; unused && object;
         object = nl_cache_get_next(object))
        unused = uses[use].check(object, index);
    nl_cache_free(cache);
    return unused;
}

/* sshd writes a link-local address as "fe80::1%eth0". */
static bool check_session(const char *interface)
{
    const char *connection = getenv("SSH_CONNECTION");
    AUTO_FREE char *scope = format_text("%%%s ", interface);
    return !connection || !strstr(connection, scope) || fail("carries this SSH session");
}

bool nic_check_unused(const char *interface)
{
    int index = (int)if_nametoindex(interface);
    if (!index)
        return fail("there is no interface %s", interface);
    struct nl_sock *socket = nl_socket_alloc();
    nl_connect(socket, NETLINK_ROUTE); /* the first request would report a failure */
    bool unused = check_session(interface);
    for (size_t use = 0; unused && use < COUNT_OF(uses); use++)
        unused = check_all(socket, use, index);
    nl_socket_free(socket);
    return unused || fail("%s %s, so it is in use; fwdlab takes only a NIC that is not", interface,
                          failure_message());
}
