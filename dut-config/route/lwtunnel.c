#include "lwtunnel.h"

#include <linux/lwtunnel.h>
#include <linux/mpls.h>
#include <linux/mpls_iptunnel.h>
#include <linux/seg6_iptunnel.h>
#include <linux/seg6_local.h>
#include <net/if.h>
#include <unistd.h>

#include "common/file.h"
#include "link/links.h"
#include "link/modprobe.h"
#include "link/names.h"
#include "link/netlink.h"

#define MPLS_SYSCTLS "/proc/sys/net/mpls"
enum { LABEL_BITS = 20, SEGMENT_ROUTING = 4 };

static uint32_t bottom_label(uint32_t label)
{
    return htobe32(label << MPLS_LS_LABEL_SHIFT | MPLS_LS_S_MASK);
}

static struct nlattr *start_encap(struct nl_msg *route, uint16_t type)
{
    nla_put_u16(route, RTA_ENCAP_TYPE, type);
    return nla_nest_start(route, RTA_ENCAP);
}

void lwtunnel_put(struct nl_msg *route, const struct encapsulation *tunnel)
{
    if (tunnel->tunnel == TUNNEL_MPLS) {
        struct nlattr *encap = start_encap(route, LWTUNNEL_ENCAP_MPLS);
        nla_put_u32(route, MPLS_IPTUNNEL_DST, bottom_label(tunnel->id));
        nla_nest_end(route, encap);
    } else if (tunnel->tunnel == TUNNEL_SRV6) {
        struct {
            int mode;
            uint8_t header[8], segment[16];
        } list = {SEG6_IPTUN_MODE_ENCAP, {0, sizeof list.segment / 8, SEGMENT_ROUTING}, {0}};
        memcpy(list.segment, tunnel->destination.address, sizeof list.segment);
        struct nlattr *encap = start_encap(route, LWTUNNEL_ENCAP_SEG6);
        nla_put(route, SEG6_IPTUNNEL_SRH, sizeof list, &list);
        nla_nest_end(route, encap);
    }
}

static struct nl_msg *start_route(uint8_t family, uint8_t length, const char *link)
{
    struct rtmsg header = {family, length, .rtm_table = RT_TABLE_MAIN, .rtm_protocol = RTPROT_BOOT,
                           .rtm_type = RTN_UNICAST};
    struct nl_msg *route = nlmsg_alloc_simple(RTM_NEWROUTE, NLM_F_CREATE | NLM_F_EXCL);
    nlmsg_append(route, &header, sizeof header, NLMSG_ALIGNTO);
    nla_put_u32(route, RTA_OIF, if_nametoindex(link));
    return route;
}

static bool add_route(struct nl_msg *route, const char *name)
{
    int result = nl_send_sync(netlink_socket(), route);
    return result == -NLE_OPNOTSUPP ? fail_unsupported("the DUT's kernel has no %s", name)
                                    : netlink_checked(result, "add the route for", name);
}

/* Linux looks a packet up after a pop only if the label's route leads to the loopback device. */
static bool pop_label(const char *link, uint32_t label)
{
    if (access(MPLS_SYSCTLS, F_OK) < 0)
        modprobe((const char *[]){MODPROBE, "-q", "mpls_router", NULL});
    if (access(MPLS_SYSCTLS, F_OK) < 0)
        return fail_unsupported("the DUT's kernel has no MPLS routing");
    AUTO_FREE char *labels = format_text("%u", label + 1);
    if (!file_write_text(labels, MPLS_SYSCTLS "/platform_labels") ||
        !file_write_text("1", MPLS_SYSCTLS "/conf/%s/input",
                         link_own_name(link, (char[IF_NAMESIZE]){0})) ||
        !link_raise("lo"))
        return false;
    struct nl_msg *route = start_route(AF_MPLS, LABEL_BITS, "lo");
    nla_put_u32(route, RTA_DST, bottom_label(label));
    return add_route(route, "MPLS routing");
}

static bool end_segment(const char *link, const struct prefix *segment)
{
    struct nl_msg *route = start_route(AF_INET6, segment->length, link);
    nla_put(route, RTA_DST, sizeof segment->address, segment->address);
    struct nlattr *encap = start_encap(route, LWTUNNEL_ENCAP_SEG6_LOCAL);
    nla_put_u32(route, SEG6_LOCAL_ACTION, SEG6_LOCAL_ACTION_END_DT6);
    nla_put_u32(route, SEG6_LOCAL_TABLE, RT_TABLE_MAIN);
    nla_nest_end(route, encap);
    return add_route(route, "SRv6");
}

json_t *op_decapsulate(const struct message *request)
{
    const char *link;
    int family;
    json_t *packed;
    struct encapsulation tunnel;
    return result_of(unpack(request->body, "{s:s, s:i, s:o}", "link", &link, "family", &family,
                            "encapsulation", &packed) &&
                     encapsulation_unpack(packed, family, &tunnel) &&
                     (tunnel.tunnel == TUNNEL_MPLS ? pop_label(link, tunnel.id)
                                                   : end_segment(link, &tunnel.destination)));
}
