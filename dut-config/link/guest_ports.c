#include "guest_ports.h"

#include <net/if.h>
#include <unistd.h>

#include "common/file.h"
#include "common/link_snapshot.h"
#include "links.h"
#include "namespace.h"
#include "netlink.h"
#include "ports.h"

#define STUB_MAC "02:fd:00:00:ff:ff"

/* Takes the NIC with this address from the guest's own namespace, and names it. */
json_t *op_adopt(const struct message *request)
{
    const char *name, *mac;
    int mtu;
    if (!unpack(request->body, "{s:s, s:s, s:i}", "name", &name, "mac", &mac, "mtu", &mtu))
        return NULL;
    char own_name[IF_NAMESIZE];
    json_auto_t *wanted = json_pack("{s:s}", "mac", mac);
    namespace_enter_home();
    bool found = link_find(wanted, own_name);
    namespace_enter_router();
    return result_of(
        found ? port_take(own_name, name, (unsigned)mtu)
              : fail("the guest has no NIC with address %s; its kernel needs VIRTIO_NET", mac));
}

bool stubs_remove(void)
{
    if (!if_nametoindex("out" FAR_END))
        return true;
    AUTO_LINK struct rtnl_link *stub = netlink_link("out");
    return stub && netlink_checked(rtnl_link_delete(netlink_socket(), stub), "remove", "out");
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
