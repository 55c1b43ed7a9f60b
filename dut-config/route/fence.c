/* Keeps a router apart from the rest of the machine where its ports cannot leave the machine's own
 * namespace: no frame of the lab may find the management route, and no setting another link. */
#include <errno.h>
#include <fnmatch.h>
#include <netinet/in.h>
#include <netlink/route/route.h>

#include "boot/borrow.h"
#include "common/file.h"
#include "common/process.h"
#include "link/netlink.h"
#include "operations.h"
#include "packet/space.h"

#define NFT_TIMEOUT_NS (30 * SECOND_NS)
enum { LAST_PRIORITY = INT32_MAX };

static struct rtnl_route *fence;

bool fence_is_up(void)
{
    return fence;
}

/* A route inside the lab range would lead frames past the fence, and may be the one that SSH uses.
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

bool fence_raise(int family)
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
    if (!netlink_checked(rtnl_route_add(netlink_socket(), route, NLM_F_EXCL), "fence off",
                         "the lab's range")) {
        rtnl_route_put(route);
        return false;
    }
    fence = route;
    return check_unreachable(&space);
}

bool fence_remove(void)
{
    if (!fence)
        return true;
    free(process_run((const char *[]){"nft", "delete", "table", "inet", "fwdlab_path", NULL},
                     (struct attachment){0}, NFT_TIMEOUT_NS)); /* there may be none */
    bool removed = rules_remove();
    return netlink_checked(rtnl_route_delete(netlink_socket(), fence, 0), "remove",
                           "the route that fences off the lab's range") &&
           removed;
}

static bool matches(const char *pattern, const char *name)
{
    return fnmatch(pattern, name, FNM_EXTMATCH) == 0;
}

/* IPv6 has one switch for all links, and writing any of them drops the default routes that router
 * advertisements gave. */
static bool check_ipv6_forwards(const char *value)
{
    AUTO_FREE char *state = file_read_text("/proc/sys/net/ipv6/conf/all/forwarding");
    return (state && strcmp(state, value) == 0) ||
           fail_unsupported(
               "with namespace = false, set net.ipv6.conf.all.forwarding=%s on the DUT "
               "yourself, since that changes the management link too",
               value);
}

static bool confine(const char *name, json_t *value, json_t *confined)
{
    bool is_per_link = matches("net.*.@(conf|neigh).*.*", name);
    if (is_per_link && !matches("*.@(conf|neigh).@(in|out|all|default).*", name))
        return fail("sysctl %s belongs to a link that is not the router's; its ports are named in "
                    "and out",
                    name);
    if (fence && matches("*.conf.default.*", name))
        return fail_unsupported("with namespace = false, sysctl %s would change other links", name);
    if (fence && matches("net.ipv6.conf.*.forwarding", name))
        return check_ipv6_forwards(json_string_value(value));
    name =
        fence && strcmp(name, "net.ipv4.ip_forward") == 0 ? "net.ipv4.conf.all.forwarding" : name;
    const char *all = fence ? strstr(name, ".conf.all.") : NULL;
    if (!all)
        json_object_set(confined, name, value);
    for (enum side side = 0; all && side < SIDE_COUNT; side++) {
        AUTO_FREE char *own =
            format_text("%.*s.conf.%s.%s", (int)(all - name), name, side == SIDE_IN ? "in" : "out",
                        all + strlen(".conf.all."));
        if (!json_object_get(confined, own))
            json_object_set(confined, own, value);
    }
    return true;
}

bool fence_confine(json_t *settings)
{
    if (!borrow_is_active())
        return true;
    json_auto_t *confined = json_object();
    const char *name;
    json_t *value;
    json_object_foreach(settings, name, value)
        if (!confine(name, value, confined))
            return false;
    json_object_clear(settings);
    json_object_update(settings, confined);
    return true;
}
