#include "tc_redirect.h"

#include <linux/if_ether.h>
#include <linux/pkt_cls.h>

#include "clsact.h"
#include "next_hop.h"
#include "programs.h"

static bool attach(const char *link, unsigned ifindex, const struct bpf_program *program)
{
    if (!clsact_add(ifindex))
        return false;
    struct nl_msg *message = clsact_filter(ifindex, 1, htobe16(ETH_P_ALL), "bpf");
    struct nlattr *options = nla_nest_start(message, TCA_OPTIONS);
    nla_put_u32(message, TCA_BPF_FD, (uint32_t)bpf_program__fd(program));
    nla_put_u32(message, TCA_BPF_FLAGS, TCA_BPF_FLAG_ACT_DIRECT);
    nla_put_u32(message, TCA_BPF_FLAGS_GEN, TCA_CLS_FLAGS_SKIP_HW);
    nla_nest_end(message, options);
    int result = nl_send_sync(netlink_socket(), message);
    return result == -NLE_OBJ_NOTFOUND ? fail_unsupported("the kernel lacks tc's bpf classifier")
                                       : netlink_checked(result, "add a tc filter to", link);
}

json_t *op_tc_redirect(const struct message *request)
{
    int both_ways;
    struct next_hops hops;
    const struct bpf_object *object = unpack(request->body, "{s:b}", "both_ways", &both_ways)
                                          ? programs_load(BPF_PROG_TYPE_SCHED_CLS, request->body)
                                          : NULL;
    if (!object || !next_hops_unpack(request->body, &hops))
        return NULL;
    const struct bpf_program *program = bpf_object__find_program_by_name(object, "tc_redirect");
    return result_of(attach("in", hops.in.ifindex, program) &&
                     (!both_ways || attach("out", hops.out.ifindex, program)));
}
