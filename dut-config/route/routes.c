/* Installs routes. */
#include <errno.h>
#include <sys/param.h>

#include "link/netlink.h"
#include "lwtunnel.h"
#include "packet/next_hops.h"
#include "routes.h"

#define DESTINATION_AT (NLMSG_SPACE(sizeof(struct rtmsg)) + NLA_HDRLEN)

enum { BATCH_BYTES = 128 << 10 }; /* within a socket's default send buffer */

struct route_target {
    struct prefix gateway;
    int next_hops;
    struct encapsulation encapsulation;
};

static void put_next_hops(struct nl_msg *message, const struct route_target *target, int link,
                          int address_bytes)
{
    struct nlattr *all = nla_nest_start(message, RTA_MULTIPATH);
    struct prefix gateway = target->gateway;
    for (int i = 0; i < target->next_hops; i++, gateway.address[address_bytes - 1]++) {
        struct rtnexthop hop = {.rtnh_len =
                                    (uint16_t)(sizeof hop + (size_t)nla_total_size(address_bytes)),
                                .rtnh_ifindex = link};
        nlmsg_append(message, &hop, sizeof hop, NLMSG_ALIGNTO);
        nla_put(message, RTA_GATEWAY, address_bytes, gateway.address);
    }
    nla_nest_end(message, all);
}

static void put_target(struct nl_msg *message, const struct route_target *target, int link,
                       int address_bytes)
{
    if (target && target->next_hops > 1) {
        put_next_hops(message, target, link, address_bytes);
        return;
    }
    if (target) {
        nla_put(message, RTA_GATEWAY, address_bytes, target->gateway.address);
        lwtunnel_put(message, &target->encapsulation);
    }
    nla_put_u32(message, RTA_OIF, (uint32_t)link);
}

/* Without a gateway, the routes are local. */
static bool describe_route(struct route_message *route, int family, const char *link_name,
                           const struct route_target *gateway)
{
    AUTO_LINK struct rtnl_link *link = netlink_link(link_name);
    if (!link)
        return false;
    int address_bytes = (int)family_bits(family) / 8;
    struct rtmsg header = {.rtm_family = (uint8_t)socket_family(family),
                           .rtm_table = gateway ? RT_TABLE_MAIN : RT_TABLE_LOCAL,
                           .rtm_protocol = RTPROT_STATIC,
                           .rtm_scope = gateway ? RT_SCOPE_UNIVERSE : RT_SCOPE_HOST,
                           .rtm_type = gateway ? RTN_UNICAST : RTN_LOCAL};
    struct nl_msg *message =
        nlmsg_alloc_simple(RTM_NEWROUTE, NLM_F_REQUEST | NLM_F_CREATE | NLM_F_EXCL);
    nlmsg_append(message, &header, sizeof header, NLMSG_ALIGNTO);
    nla_reserve(message, RTA_DST, address_bytes);
    put_target(message, gateway, rtnl_link_get_ifindex(link), address_bytes);
    *route = (struct route_message){.length = nlmsg_hdr(message)->nlmsg_len, .family = family};
    memcpy(route->bytes, nlmsg_hdr(message), route->length);
    nlmsg_free(message);
    return true;
}

bool route_unpack(struct route_message *route, const json_t *request)
{
    int family;
    const char *link, *text;
    struct route_target target = {0};
    return unpack(request, "{s:i, s:s, s:s, s?i}", "family", &family, "link", &link, "gateway",
                  &text, "next_hops", &target.next_hops) &&
           (target.next_hops <= NEXT_HOPS_MAX || fail("a route has too many next hops")) &&
           prefix_parse(text, family, &target.gateway) &&
           encapsulation_unpack(json_object_get(request, "encapsulation"), family,
                                &target.encapsulation) &&
           describe_route(route, family, link, &target);
}

struct route_message route_withdrawal(const struct route_message *route)
{
    struct route_message withdrawal = *route;
    struct nlmsghdr header = {(uint32_t)route->length, RTM_DELROUTE, NLM_F_REQUEST, 0, 0};
    memcpy(withdrawal.bytes, &header, sizeof header);
    return withdrawal;
}

int route_socket(void)
{
    int descriptor = socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, NETLINK_ROUTE);
    /* With more refusals than fit, the first must still be readable. */
    setsockopt(descriptor, SOL_NETLINK, NETLINK_NO_ENOBUFS, &(int){1}, sizeof(int));
    return descriptor;
}

/* The kernel handles the whole batch within send(), and answers only the messages it refuses. */
static bool send_batch(int descriptor, const struct route_message *route,
                       const struct prefix *prefixes, size_t count)
{
    static _Thread_local uint8_t batch[BATCH_BYTES];
    for (uint32_t i = 0; i < count; i++) {
        uint8_t *message = memcpy(batch + i * route->length, route->bytes, route->length);
        memcpy(message + offsetof(struct nlmsghdr, nlmsg_seq), &i, sizeof i);
        message[NLMSG_HDRLEN + offsetof(struct rtmsg, rtm_dst_len)] = prefixes[i].length;
        memcpy(message + DESTINATION_AT, prefixes[i].address, family_bits(route->family) / 8);
    }
    if (send(descriptor, batch, count * route->length, 0) < 0)
        return fail("cannot send routes to the kernel: %m");
    struct {
        struct nlmsghdr header;
        struct nlmsgerr error;
    } refusal;
    if (recv(descriptor, &refusal, sizeof refusal, MSG_DONTWAIT) < 0)
        return errno == EAGAIN || fail("the kernel refused routes: %m");
    if (refusal.error.error == -EOPNOTSUPP)
        return fail_unsupported("the DUT's kernel has no routes with that encapsulation");
    char text[PREFIX_TEXT_BYTES];
    return fail(
        "the kernel refused the route to %s: %s",
        prefix_format(&prefixes[MIN(refusal.header.nlmsg_seq, count - 1)], route->family, text),
        strerror(-refusal.error.error));
}

bool route_send(int descriptor, const struct route_message *route, const struct prefix *prefixes,
                size_t count)
{
    const size_t most = MIN(ROUTES_IN_A_SEND, BATCH_BYTES / route->length);
    for (size_t done = 0; done < count; done += most)
        if (!send_batch(descriptor, route, prefixes + done, MIN(count - done, most)))
            return false;
    return true;
}

static bool install(const struct route_message *route, const struct prefix *prefixes, size_t count)
{
    AUTO_CLOSE int descriptor = route_socket();
    return route_send(descriptor, route, prefixes, count);
}

/* Routes the attached prefixes through a gateway. */
json_t *op_routes(const struct message *request)
{
    struct route_message route;
    return result_of(route_unpack(&route, request->body) &&
                     install(&route, request->attachment.data,
                             request->attachment.bytes / sizeof(struct prefix)));
}

/* Makes every address of a prefix local to this namespace. */
json_t *op_own(const struct message *request)
{
    int family;
    const char *text;
    struct prefix prefix;
    struct route_message route;
    return result_of(unpack(request->body, "{s:i, s:s}", "family", &family, "prefix", &text) &&
                     prefix_parse(text, family, &prefix) &&
                     describe_route(&route, family, "lo", NULL) && install(&route, &prefix, 1));
}
