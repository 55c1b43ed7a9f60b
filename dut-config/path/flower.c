#include "flower.h"

#include <linux/gen_stats.h>
#include <linux/if_ether.h>
#include <linux/pkt_cls.h>
#include <linux/tc_act/tc_csum.h>
#include <linux/tc_act/tc_mirred.h>
#include <linux/tc_act/tc_pedit.h>

#include "clsact.h"
#include "link/netlink.h"
#include "next_hop.h"

enum { SHARED_INDEX = 1, EDITS = 4 };

static struct {
    bool in_use, in_hardware;
    int family;
    struct next_hops hops;
} flower;

static void put_edits(struct nl_msg *message)
{
    const bool ipv4 = flower.family == 4;
    const uint32_t hop_limit = htobe32(ipv4 ? 0xff000000 : 0xff);
    struct tc_pedit_key keys[EDITS] = {
        {.off = 0},
        {.off = 4},
        {.off = 8},
        {.mask = ~hop_limit, .val = hop_limit, .off = ipv4 ? 8 : 4}}; /* adds -1 */
    struct nlattr *all = nla_nest_start(message, TCA_PEDIT_KEYS_EX);
    for (size_t i = 0; i < EDITS; i++) {
        bool address = i < EDITS - 1;
        if (address)
            memcpy(&keys[i].val, flower.hops.out.addresses + keys[i].off, 4);
        struct nlattr *one = nla_nest_start(message, TCA_PEDIT_KEY_EX);
        nla_put_u16(message, TCA_PEDIT_KEY_EX_HTYPE,
                    address ? TCA_PEDIT_KEY_EX_HDR_TYPE_ETH
                    : ipv4  ? TCA_PEDIT_KEY_EX_HDR_TYPE_IP4
                            : TCA_PEDIT_KEY_EX_HDR_TYPE_IP6);
        nla_put_u16(message, TCA_PEDIT_KEY_EX_CMD,
                    address ? TCA_PEDIT_KEY_EX_CMD_SET : TCA_PEDIT_KEY_EX_CMD_ADD);
        nla_nest_end(message, one);
    }
    nla_nest_end(message, all);
    struct tc_pedit_sel selection = {.index = SHARED_INDEX, .action = TC_ACT_PIPE, .nkeys = EDITS};
    char *data = nla_data(nla_reserve(message, TCA_PEDIT_PARMS_EX, sizeof selection + sizeof keys));
    memcpy(mempcpy(data, &selection, sizeof selection), keys, sizeof keys);
}

static void put_checksum(struct nl_msg *message)
{
    struct tc_csum checksum = {
        .index = SHARED_INDEX, .action = TC_ACT_PIPE, .update_flags = TCA_CSUM_UPDATE_FLAG_IPV4HDR};
    nla_put(message, TCA_CSUM_PARMS, sizeof checksum, &checksum);
}

static void put_redirect(struct nl_msg *message)
{
    struct tc_mirred redirect = {.index = SHARED_INDEX,
                                 .action = TC_ACT_STOLEN,
                                 .eaction = TCA_EGRESS_REDIR,
                                 .ifindex = flower.hops.out.ifindex};
    nla_put(message, TCA_MIRRED_PARMS, sizeof redirect, &redirect);
}

static void put_action(struct nl_msg *message, int order, const char *kind,
                       void (*put)(struct nl_msg *))
{
    struct nlattr *action = nla_nest_start(message, order);
    nla_put_string(message, TCA_ACT_KIND, kind);
    struct nlattr *options = nla_nest_start(message, TCA_ACT_OPTIONS);
    put(message);
    nla_nest_end(message, options);
    nla_nest_end(message, action);
}

static int add_rule(const struct prefix *prefix)
{
    const bool ipv4 = flower.family == 4;
    const uint16_t type = htobe16(ipv4 ? ETH_P_IP : ETH_P_IPV6);
    const int bytes = (int)family_bits(flower.family) / 8;
    uint32_t priority = 1 + family_bits(flower.family) - prefix->length;
    struct nl_msg *message = clsact_filter(flower.hops.in.ifindex, priority, type, "flower");
    struct nlattr *options = nla_nest_start(message, TCA_OPTIONS);
    struct prefix mask = prefix_make(length_mask(prefix->length), prefix->length);
    nla_put_u16(message, TCA_FLOWER_KEY_ETH_TYPE, type);
    nla_put(message, ipv4 ? TCA_FLOWER_KEY_IPV4_DST : TCA_FLOWER_KEY_IPV6_DST, bytes,
            prefix->address);
    nla_put(message, ipv4 ? TCA_FLOWER_KEY_IPV4_DST_MASK : TCA_FLOWER_KEY_IPV6_DST_MASK, bytes,
            mask.address);
    nla_put_u32(message, TCA_FLOWER_FLAGS,
                flower.in_hardware ? TCA_CLS_FLAGS_SKIP_SW : TCA_CLS_FLAGS_SKIP_HW);
    struct nlattr *actions = nla_nest_start(message, TCA_FLOWER_ACT);
    put_action(message, 1, "pedit", put_edits);
    if (ipv4)
        put_action(message, 2, "csum", put_checksum);
    put_action(message, ipv4 ? 3 : 2, "mirred", put_redirect);
    nla_nest_end(message, actions);
    nla_nest_end(message, options);
    return nl_send_sync(netlink_socket(), message);
}

static bool checked(int result)
{
    if (result == -NLE_OBJ_NOTFOUND || result == -NLE_OPNOTSUPP)
        return fail_unsupported(
                   flower.in_hardware
                       ? "link in does not offload a flower rule that edits and redirects"
                       : "the kernel lacks tc's flower, pedit, csum or mirred") ||
               netlink_explain();
    return netlink_checked(result, "add", "a tc rule");
}

static struct nlattr *within(struct nlattr *outer, int type)
{
    return outer ? nla_find(nla_data(outer), nla_len(outer), type) : NULL;
}

/* The hardware's count is part of the whole one, which is all that is there without it. */
static int take_redirect(struct nl_msg *message, void *counters)
{
    struct nlattr *table = nlmsg_find_attr(nlmsg_hdr(message), sizeof(struct tcamsg), TCA_ACT_TAB);
    struct nlattr *action = table && nla_len(table) ? nla_data(table) : NULL;
    struct tc_mirred redirect = {0};
    struct gnet_stats_basic statistics = {0};
    nla_memcpy(&redirect, within(within(action, TCA_ACT_OPTIONS), TCA_MIRRED_PARMS),
               sizeof redirect);
    struct nlattr *counts = within(within(action, TCA_ACT_STATS),
                                   flower.in_hardware ? TCA_STATS_BASIC_HW : TCA_STATS_BASIC);
    nla_memcpy(&statistics, counts, sizeof statistics);
    uint64_t packets = statistics.packets;
    if (counts) { /* past 32 bits, the whole count follows */
        int left = (int)((char *)nla_data(table) + nla_len(table) - (char *)counts);
        struct nlattr *next = nla_next(counts, &left);
        packets =
            nla_ok(next, left) && nla_type(next) == TCA_STATS_PKT64 ? nla_get_u64(next) : packets;
    }
    json_add_count(counters, "path.carried", (int64_t)packets);
    json_add_count(counters, "path.rules", redirect.bindcnt);
    return NL_OK;
}

void flower_count(json_t *counters)
{
    if (!flower.in_use)
        return;
    struct nl_msg *message = nlmsg_alloc_simple(RTM_GETACTION, 0);
    nlmsg_append(message, &(struct tcamsg){0}, sizeof(struct tcamsg), NLMSG_ALIGNTO);
    struct nlattr *table = nla_nest_start(message, TCA_ACT_TAB),
                  *action = nla_nest_start(message, 1);
    nla_put_string(message, TCA_ACT_KIND, "mirred");
    nla_put_u32(message, TCA_ACT_INDEX, SHARED_INDEX);
    nla_nest_end(message, action);
    nla_nest_end(message, table);
    netlink_query(NETLINK_ROUTE, message, take_redirect, counters);
}

static bool begin(const json_t *request)
{
    int in_hardware;
    if (!unpack(request, "{s:i, s:b}", "family", &flower.family, "hardware", &in_hardware) ||
        !next_hops_unpack(request, &flower.hops))
        return false;
    flower.in_hardware = in_hardware;
    flower.in_use = clsact_add(flower.hops.in.ifindex);
    return flower.in_use;
}

/* Adds a rule for each attached prefix. The result has "path.rules", the count of all so far. */
json_t *op_flower(const struct message *request)
{
    const struct prefix *prefixes = request->attachment.data;
    if (!flower.in_use && !begin(request->body))
        return NULL;
    for (size_t i = 0; i < request->attachment.bytes / sizeof *prefixes; i++)
        if (!checked(add_rule(&prefixes[i])))
            return NULL;
    json_t *result = json_object();
    flower_count(result);
    return result;
}
