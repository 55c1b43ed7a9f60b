#include "ports.h"

#include <netlink/route/addr.h>

#include "common/interface.h"
#include "common/journal.h"
#include "common/link_snapshot.h"
#include "common/nic_use.h"
#include "names.h"
#include "namespace.h"
#include "netlink.h"

/* Going down takes a link's routes and neighbors away, and moving its addresses and qdiscs. */
static bool move(const char *name, const char *new_name, int namespace)
{
    AUTO_LINK struct rtnl_link *link = netlink_link(name);
    if (!link || !interface_set_flags(name, IFF_UP, 0))
        return false;
    AUTO_LINK struct rtnl_link *change = rtnl_link_alloc();
    rtnl_link_set_name(change, new_name);
    rtnl_link_set_ns_fd(change, namespace);
    int result = rtnl_link_change(netlink_socket(), link, change, 0);
    if (result == -NLE_INVAL)
        return fail("the driver of %s keeps it in its namespace; say namespace = false in the lab "
                    "file's dut",
                    name);
    return netlink_checked(result, "move", name);
}

bool port_take(const char *name, const char *new_name, unsigned mtu)
{
    namespace_enter_home();
    bool taken = journal_record("port", link_snapshot(name)) &&
                 (namespace_is_shared() ? interface_rename(name, new_name)
                                        : move(name, new_name, namespace_router()));
    namespace_enter_router();
    return taken && interface_set_mtu(new_name, mtu);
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

/* A later agent has no router's namespace: when that ended, the kernel sent its NICs home. It
 * leaves a port alone that somebody has meanwhile given its name back and put to use. */
bool port_give_back(const json_t *snapshot)
{
    char name[IF_NAMESIZE];
    const char *own_name = json_string_value(json_object_get(snapshot, "name"));
    bool is_later = namespace_router() < 0, sent = true;
    namespace_enter_router();
    if (link_find(snapshot, name)) {
        if (is_later && strcmp(name, own_name) == 0 && !nic_check_unused(name))
            return true;
        sent = interface_set_flags(name, IFF_UP, 0);
        remove_addresses(name);
        link_forget_roles(name);
        sent =
            sent && (is_later || namespace_is_shared() || move(name, own_name, namespace_home()));
    }
    namespace_enter_home();
    return sent && link_restore(snapshot);
}
