#include "clsact.h"

#include <linux/pkt_sched.h>

#include "common/journal.h"
#include "link/namespace.h"

static struct nl_msg *new_request(int type, int flags, struct tcmsg header, const char *kind)
{
    struct nl_msg *message = nlmsg_alloc_simple(type, flags);
    nlmsg_append(message, &header, sizeof header, NLMSG_ALIGNTO);
    nla_put_string(message, TCA_KIND, kind);
    return message;
}

static int change_qdisc(int type, int flags, unsigned ifindex)
{
    struct tcmsg header = {.tcm_ifindex = (int)ifindex,
                           .tcm_handle = TC_H_MAKE(TC_H_CLSACT, 0),
                           .tcm_parent = TC_H_CLSACT};
    return nl_send_sync(netlink_socket(), new_request(type, flags, header, "clsact"));
}

bool clsact_add(unsigned ifindex)
{
    if (namespace_is_shared() && !journal_record("clsact", json_integer(ifindex)))
        return false;
    int result = change_qdisc(RTM_NEWQDISC, NLM_F_CREATE, ifindex);
    if (result == -NLE_OBJ_NOTFOUND || result == -NLE_OPNOTSUPP)
        return fail_unsupported("the kernel lacks tc's clsact");
    return netlink_checked(result, "add", "a clsact qdisc");
}

/* The kernel has several errors for a qdisc or a link that is not there. */
bool clsact_remove(const json_t *ifindex)
{
    change_qdisc(RTM_DELQDISC, 0, (unsigned)json_integer_value(ifindex));
    return true;
}

struct nl_msg *clsact_filter(unsigned ifindex, uint32_t priority, uint16_t protocol,
                             const char *kind)
{
    struct tcmsg header = {.tcm_ifindex = (int)ifindex,
                           .tcm_parent = TC_H_MAKE(TC_H_CLSACT, TC_H_MIN_INGRESS),
                           .tcm_info = priority << 16 | protocol};
    return new_request(RTM_NEWTFILTER, NLM_F_CREATE, header, kind);
}
