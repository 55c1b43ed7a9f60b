#include "conntrack.h"

#include <linux/netfilter/nfnetlink.h>
#include <linux/netfilter/nfnetlink_conntrack.h>
#include <stdlib.h>

#include "common/file.h"
#include "common/stop.h"
#include "link/namespace.h"
#include "link/netlink.h"

#define FLUSH_TIMEOUT_NS (5 * SECOND_NS)

static long entries(void)
{
    AUTO_FREE char *count = file_read_text("/proc/sys/net/netfilter/nf_conntrack_count");
    return count ? atol(count) : 0;
}

static bool flush(const void *unused)
{
    (void)unused;
    struct nl_msg *message =
        nlmsg_alloc_simple(NFNL_SUBSYS_CTNETLINK << 8 | IPCTNL_MSG_CT_DELETE, NLM_F_ACK);
    nlmsg_append(message, &(struct nfgenmsg){0}, sizeof(struct nfgenmsg), NLMSG_ALIGNTO);
    netlink_query(NETLINK_NETFILTER, message, NULL, NULL);
    return !entries() || fail_unsupported("%ld tracked connections stay after a flush, which needs "
                                          "CONFIG_NF_CT_NETLINK",
                                          entries());
}

json_t *op_conntrack_flush(const struct message *request)
{
    (void)request;
    if (namespace_is_shared())
        return result_of(fail_unsupported("the table is the whole machine's, and is not flushed"));
    return result_of(!entries() || keep_trying(flush, NULL, FLUSH_TIMEOUT_NS));
}
