/* Forwarding in XDP and in tc. What a program does not forward itself goes to the stack. */
#include <linux/bpf.h>
#include <linux/if_ether.h>
#include <linux/in.h>
#include <linux/ip.h>
#include <linux/ipv6.h>
#include <linux/pkt_cls.h>

#include <bpf/bpf_endian.h>
#include <bpf/bpf_helpers.h>

#include "forward.h"

enum { FAMILY_IPV4 = 2, FAMILY_IPV6 = 10, ND_HOP_LIMIT = 255 };

struct {
    __uint(type, BPF_MAP_TYPE_DEVMAP_HASH);
    __uint(max_entries, EGRESS_PORTS_MAX);
    __type(key, __u32);
    __type(value, __u32);
} egress SEC(".maps");

struct {
    __uint(type, BPF_MAP_TYPE_ARRAY);
    __uint(max_entries, 1);
    __type(key, __u32);
    __type(value, struct next_hops);
} next_hop SEC(".maps");

struct {
    __uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
    __uint(max_entries, 1);
    __type(key, __u32);
    __type(value, __u64);
} carried SEC(".maps");

/* Every frame that the tester sends has room for the longer header. */
struct headers {
    struct ethhdr ethernet;
    union {
        struct iphdr ipv4;
        struct ipv6hdr ipv6;
    };
} __attribute__((packed));

static __always_inline struct headers *headers_of(__u32 data, __u32 data_end)
{
    struct headers *headers = (void *)(long)data; // NOLINT(performance-no-int-to-ptr)
    return (long)(headers + 1) <= (long)data_end ? headers : NULL;
}

static __always_inline void count_carried(void)
{
    __u32 key = 0;
    __u64 *count = bpf_map_lookup_elem(&carried, &key);
    if (count)
        ++*count;
}

static __always_inline int redirect(__u32 ifindex, __u64 flags)
{
    int action = (int)bpf_redirect_map(&egress, ifindex, flags);
    if (action == XDP_REDIRECT)
        count_carried();
    return action;
}

/* Returns whether the packet may be forwarded at all. */
static __always_inline int describe(const struct headers *headers, struct bpf_fib_lookup *request)
{
    if (headers->ethernet.h_proto == bpf_htons(ETH_P_IP)) {
        request->family = FAMILY_IPV4;
        request->tos = headers->ipv4.tos;
        request->l4_protocol = headers->ipv4.protocol;
        request->tot_len = bpf_ntohs(headers->ipv4.tot_len);
        request->ipv4_src = headers->ipv4.saddr;
        request->ipv4_dst = headers->ipv4.daddr;
        return headers->ipv4.ihl == 5 && headers->ipv4.ttl > 1;
    }
    request->family = FAMILY_IPV6;
    request->l4_protocol = headers->ipv6.nexthdr;
    request->tot_len = bpf_ntohs(headers->ipv6.payload_len);
    __builtin_memcpy(request->ipv6_src, &headers->ipv6.saddr, sizeof request->ipv6_src);
    __builtin_memcpy(request->ipv6_dst, &headers->ipv6.daddr, sizeof request->ipv6_dst);
    return headers->ethernet.h_proto == bpf_htons(ETH_P_IPV6) && headers->ipv6.hop_limit > 1;
}

SEC("xdp")
int xdp_lookup(struct xdp_md *context)
{
    struct headers *headers = headers_of(context->data, context->data_end);
    struct bpf_fib_lookup request = {.ifindex = context->ingress_ifindex};
    if (!headers || !describe(headers, &request) ||
        bpf_fib_lookup(context, &request, sizeof request, 0) != BPF_FIB_LKUP_RET_SUCCESS)
        return XDP_PASS;
    if (headers->ethernet.h_proto == bpf_htons(ETH_P_IP)) {
        __u32 checksum = (__u32)headers->ipv4.check + bpf_htons(0x0100); /* RFC 1141 */
        headers->ipv4.check = (__u16)(checksum + (checksum >= 0xffff));
        headers->ipv4.ttl--;
    } else {
        headers->ipv6.hop_limit--;
    }
    __builtin_memcpy(headers->ethernet.h_dest, request.dmac, ETH_ALEN);
    __builtin_memcpy(headers->ethernet.h_source, request.smac, ETH_ALEN);
    return redirect(request.ifindex, 0);
}

/* Gives the frame new MAC addresses, and returns the link that it leaves by. That is 0 for ARP and
 * neighbor discovery, which are the stack's. */
static __always_inline __u32 address_to_next_hop(struct headers *headers, __u32 ingress)
{
    __u32 key = 0;
    const struct next_hops *hops = bpf_map_lookup_elem(&next_hop, &key);
    if (!headers || !hops)
        return 0;
    if (headers->ethernet.h_proto != bpf_htons(ETH_P_IP) &&
        (headers->ethernet.h_proto != bpf_htons(ETH_P_IPV6) ||
         headers->ipv6.hop_limit == ND_HOP_LIMIT))
        return 0;
    const struct next_hop *hop = ingress == hops->out.ifindex ? &hops->in : &hops->out;
    __builtin_memcpy(headers, hop->addresses, sizeof hop->addresses);
    return hop->ifindex;
}

static __always_inline int send_on(const struct xdp_md *context, __u64 flags)
{
    __u32 ifindex =
        address_to_next_hop(headers_of(context->data, context->data_end), context->ingress_ifindex);
    return ifindex ? redirect(ifindex, flags) : XDP_PASS;
}

/* A driver may leave all but the Ethernet header outside the skb's linear part. */
SEC("tc")
int tc_redirect(struct __sk_buff *context)
{
    if (!headers_of(context->data, context->data_end))
        bpf_skb_pull_data(context, sizeof(struct headers));
    __u32 ifindex =
        address_to_next_hop(headers_of(context->data, context->data_end), context->ifindex);
    if (!ifindex)
        return TC_ACT_OK;
    count_carried();
    return (int)bpf_redirect(ifindex, 0);
}

SEC("xdp")
int xdp_redirect(struct xdp_md *context)
{
    return send_on(context, 0);
}

SEC("xdp")
int xdp_broadcast(struct xdp_md *context)
{
    return send_on(context, BPF_F_BROADCAST | BPF_F_EXCLUDE_INGRESS);
}

/* Many drivers can send redirected frames only while they have a program of their own. */
SEC("xdp")
int xdp_pass(struct xdp_md *context)
{
    (void)context;
    return XDP_PASS;
}

SEC("xdp")
int xdp_drop(struct xdp_md *context)
{
    (void)context;
    return XDP_DROP;
}

char program_license[] SEC("license") = "Dual MIT/GPL";
