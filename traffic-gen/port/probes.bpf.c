/* Gives a timed interface's frames to its AF_XDP sockets, but for the probes. The driver tells a
 * timestamp only with an skb, so those go on to a packet socket. */
#include <linux/bpf.h>
#include <linux/if_ether.h>

#include <bpf/bpf_endian.h>
#include <bpf/bpf_helpers.h>

#include "ptp_layout.h"

/* DPDK looks for this name. */
struct {
    __uint(type, BPF_MAP_TYPE_XSKMAP);
    __uint(max_entries, 64);
    __type(key, __u32);
    __type(value, __u32);
} xsks_map SEC(".maps");

static __always_inline int is_probe(const char *message, const char *end)
{
    if (message + PTP_SYNC_BYTES > end)
        return 0;
#pragma unroll
    for (unsigned i = 0; i < sizeof PROBE_IDENTITY - 1; i++)
        if (message[PTP_IDENTITY_AT + i] != PROBE_IDENTITY[i])
            return 0;
    return 1;
}

SEC("xdp")
int pass_probes(struct xdp_md *context)
{
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    char *frame = (char *)(long)context->data, *end = (char *)(long)context->data_end;
    if (!is_probe(frame + PTP_IN_ETHERNET_AT, end) && !is_probe(frame + PTP_IN_IPV4_AT, end) &&
        !is_probe(frame + PTP_IN_IPV6_AT, end))
        return (int)bpf_redirect_map(&xsks_map, context->rx_queue_index, XDP_DROP);
    if (frame + ETH_HLEN > end)
        return XDP_DROP;
    /* As an IP packet, the tester's own machine might route it. */
    ((struct ethhdr *)frame)->h_proto = bpf_htons(PROBE_ETHERTYPE);
    return XDP_PASS;
}

char program_license[] SEC("license") = "Dual MIT/GPL";
