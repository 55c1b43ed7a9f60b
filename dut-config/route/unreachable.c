#include "unreachable.h"

#include <errno.h>
#include <netinet/in.h>
#include <netlink/route/route.h>

#include "common/journal.h"
#include "link/netlink.h"
#include "packet/space.h"

#define ROUTE "the unreachable route for the lab's range"
enum { LAST_PRIORITY = INT32_MAX };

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

static int change_route(const struct space *space,
                        int (*change)(struct nl_sock *, struct rtnl_route *, int), int flags)
{
    struct rtnl_route *route = rtnl_route_alloc();
    AUTO_ADDRESS struct nl_addr *range = netlink_address(&space->range, space->family);
    rtnl_route_set_dst(route, range);
    rtnl_route_set_type(route, RTN_UNREACHABLE);
    rtnl_route_set_scope(route, RT_SCOPE_UNIVERSE);
    rtnl_route_set_priority(route, LAST_PRIORITY);
    int result = change(netlink_socket(), route, flags);
    rtnl_route_put(route);
    return result;
}

bool unreachable_add(int family)
{
    struct space space = space_make(family, true);
    return check_range_is_free(&space) && journal_record("unreachable", json_integer(family)) &&
           netlink_checked(change_route(&space, rtnl_route_add, NLM_F_EXCL), "add", ROUTE) &&
           check_unreachable(&space);
}

bool unreachable_remove(const json_t *family)
{
    struct space space = space_make((int)json_integer_value(family), true);
    int result = change_route(&space, rtnl_route_delete, 0);
    return result == -NLE_OBJ_NOTFOUND || netlink_checked(result, "remove", ROUTE);
}
