#include "unreachable.h"

#include <errno.h>
#include <netinet/in.h>
#include <netlink/route/route.h>

#include "common/process.h"
#include "link/netlink.h"
#include "packet/space.h"
#include "rules.h"

#define NFT_TIMEOUT_NS (30 * SECOND_NS)
enum { LAST_PRIORITY = INT32_MAX };

static struct rtnl_route *added;

/* A route inside the lab range would lead frames past ours, and may be the one that SSH uses.
 */
static bool check_range_is_free(const struct space *space)
{
    struct nl_cache *routes = NULL;
    if (!netlink_checked(
            rtnl_route_alloc_cache(netlink_socket(), socket_family(space->family), 0, &routes),
            "list", "the routes"))
        return false;
    bool is_free = true;
    for (struct nl_object *item = nl_cache_get_first(routes); item && is_free;
         item = nl_cache_get_next(item)) {
        const struct nl_addr *destination = rtnl_route_get_dst((struct rtnl_route *)item);
        struct prefix prefix = {.length = (uint8_t)nl_addr_get_prefixlen(destination)};
        char text[PREFIX_TEXT_BYTES];
        memcpy(prefix.address, nl_addr_get_binary_addr(destination), nl_addr_get_len(destination));
        is_free = !prefix_contains(&space->range, &prefix) ||
                  fail("the DUT has a route to %s, inside the lab's range, so its ports need a "
                       "namespace of their own",
                       prefix_format(&prefix, space->family, text));
    }
    nl_cache_free(routes);
    return is_free;
}

/* Connecting a UDP socket asks the FIB, rules included, and sends nothing. */
static bool check_unreachable(const struct space *space)
{
    struct prefix host = space_host(space, SIDE_IN, HOST_TESTER);
    AUTO_ADDRESS struct nl_addr *address = netlink_address(&host, space->family);
    struct sockaddr_storage target = {0};
    socklen_t bytes = sizeof target;
    nl_addr_fill_sockaddr(address, (struct sockaddr *)&target, &bytes);
    AUTO_CLOSE int probe = socket(socket_family(space->family), SOCK_DGRAM | SOCK_CLOEXEC, 0);
    return (connect(probe, (struct sockaddr *)&target, bytes) < 0 && errno == EHOSTUNREACH) ||
           fail("a FIB rule of the DUT leads the lab's range past the main table, so its ports "
                "need a namespace of their own");
}

bool unreachable_add(int family)
{
    struct space space = space_make(family, true);
    if (!check_range_is_free(&space))
        return false;
    struct rtnl_route *route = rtnl_route_alloc();
    AUTO_ADDRESS struct nl_addr *range = netlink_address(&space.range, family);
    rtnl_route_set_dst(route, range);
    rtnl_route_set_type(route, RTN_UNREACHABLE);
    rtnl_route_set_scope(route, RT_SCOPE_UNIVERSE);
    rtnl_route_set_priority(route, LAST_PRIORITY);
    if (!netlink_checked(rtnl_route_add(netlink_socket(), route, NLM_F_EXCL), "add",
                         "an unreachable route for the lab's range")) {
        rtnl_route_put(route);
        return false;
    }
    added = route;
    return check_unreachable(&space);
}

bool unreachable_remove(void)
{
    if (!added)
        return true;
    free(process_run((const char *[]){"nft", "delete", "table", "inet", "fwdlab_path", NULL},
                     (struct attachment){0}, NFT_TIMEOUT_NS)); /* there may be none */
    bool removed = rules_remove();
    return netlink_checked(rtnl_route_delete(netlink_socket(), added, 0), "remove",
                           "the unreachable route for the lab's range") &&
           removed;
}
