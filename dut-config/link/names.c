#include "names.h"

#include <fnmatch.h>
#include <string.h>
#include <unistd.h>

#include "common/interface.h"
#include "links.h"
#include "netlink.h"

#define STAND_IN_MAC "02:fd:00:00:ff:fe"
enum { STAND_INS_MAX = 1000 };

/* `type` is RTM_NEWLINKPROP or RTM_DELLINKPROP. */
static int change_alternative(int type, const char *name, const char *alternative)
{
    struct nl_msg *request = nlmsg_alloc_simple(type, 0);
    struct ifinfomsg header = {.ifi_index = (int)if_nametoindex(name)};
    nlmsg_append(request, &header, sizeof header, NLMSG_ALIGNTO);
    struct nlattr *list = nla_nest_start(request, IFLA_PROP_LIST | NLA_F_NESTED);
    nla_put_string(request, IFLA_ALT_IFNAME, alternative);
    nla_nest_end(request, list);
    return nl_send_sync(netlink_socket(), request);
}

json_t *op_rename(const struct message *request)
{
    const char *name, *new_name;
    if (!unpack(request->body, "{s:s, s:s}", "name", &name, "new_name", &new_name) ||
        !interface_rename(name, new_name))
        return NULL;
    int result = change_alternative(RTM_NEWLINKPROP, new_name, name);
    if (result == -NLE_OPNOTSUPP)
        return result_of(
            fail_unsupported("the DUT's links have no alternative names (Linux 5.5 or later)"));
    return result_of(netlink_checked(result, "add the alternative name", name));
}

void link_forget_roles(const char *name)
{
    change_alternative(RTM_DELLINKPROP, name, "in");
    change_alternative(RTM_DELLINKPROP, name, "out");
}

const char *link_own_name(const char *name, char own[IF_NAMESIZE])
{
    return if_indextoname(if_nametoindex(name), own) ? own : name;
}

static bool matches_a_link(const struct if_nameindex *links, const char *pattern)
{
    for (; links && links->if_name; links++)
        if (fnmatch(pattern, links->if_name, 0) == 0)
            return true;
    return false;
}

/* A veth pair, since each of the labs needs that driver anyway. */
static bool make_stand_in(const char *name)
{
    static int count;
    AUTO_FREE char *peer = format_text("stand-in%d", count);
    return (++count <= STAND_INS_MAX || fail("more than %d other ports", STAND_INS_MAX)) &&
           pair_make(name, STAND_IN_MAC, peer, STAND_IN_MAC, ETHERMTU, getpid());
}

json_t *op_other_ports(const struct message *request)
{
    json_t *ports, *is_needed;
    const char *name;
    if (!unpack(request->body, "{s:o}", "ports", &ports))
        return NULL;
    json_auto_t *absent = json_array();
    struct if_nameindex *links = if_nameindex();
    json_object_foreach(ports, name, is_needed)
        if (!matches_a_link(links, name))
            json_array_append_new(absent, json_string(name));
    if (links)
        if_freenameindex(links);
    for (size_t i = 0; i < json_array_size(absent); i++) {
        name = json_string_value(json_array_get(absent, i));
        if (json_is_true(json_object_get(ports, name)) && strlen(name) < IF_NAMESIZE &&
            !strchr(name, '*') && !make_stand_in(name))
            return NULL;
    }
    return json_incref(absent);
}
