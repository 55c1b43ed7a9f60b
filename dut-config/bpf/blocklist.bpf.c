/* forward=xdp-blocklist: drops the frames whose source is listed, and passes the rest. */
#include <linux/bpf.h>
#include <linux/if_ether.h>
#include <linux/ip.h>
#include <linux/ipv6.h>

#include <bpf/bpf_endian.h>
#include <bpf/bpf_helpers.h>

enum { PREFIXES_MAX = 1 << 22 };

struct prefix4 {
    __u32 length, address;
};

struct prefix6 {
    __u32 length;
    struct in6_addr address;
};

#define TRIE_OF(prefix)                       \
    struct {                                  \
        __uint(type, BPF_MAP_TYPE_LPM_TRIE);  \
        __uint(max_entries, PREFIXES_MAX);    \
        __uint(map_flags, BPF_F_NO_PREALLOC); \
        __uint(key_size, sizeof(prefix));     \
        __uint(value_size, sizeof(__u32));    \
    }

TRIE_OF(struct prefix4) blocked4 SEC(".maps");
TRIE_OF(struct prefix6) blocked6 SEC(".maps");

SEC("xdp")
int xdp_blocklist(struct xdp_md *context)
{
    const struct ethhdr *ethernet =
        (void *)(long)context->data; // NOLINT(performance-no-int-to-ptr)
    const struct iphdr *ipv4 = (const void *)(ethernet + 1);
    const struct ipv6hdr *ipv6 = (const void *)(ethernet + 1);
    const long end = context->data_end;
    void *listed = NULL;
    if ((long)(ipv4 + 1) > end)
        return XDP_PASS;
    if (ethernet->h_proto == bpf_htons(ETH_P_IP))
        listed = bpf_map_lookup_elem(&blocked4, &(struct prefix4){32, ipv4->saddr});
    else if (ethernet->h_proto == bpf_htons(ETH_P_IPV6) && (long)(ipv6 + 1) <= end)
        listed = bpf_map_lookup_elem(&blocked6, &(struct prefix6){128, ipv6->saddr});
    return listed ? XDP_DROP : XDP_PASS;
}
