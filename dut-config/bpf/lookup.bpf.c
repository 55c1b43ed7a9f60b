/* Times one call of bpf_fib_lookup(). BPF_PROG_TEST_RUN repeats the program, so it needs no loop.
 */
#include <linux/bpf.h>

#include <bpf/bpf_helpers.h>

#include "lookup.h"

struct {
    __uint(type, BPF_MAP_TYPE_ARRAY);
    __uint(max_entries, 1);
    __type(key, __u32);
    __type(value, struct lookup_round);
} rounds SEC(".maps");

SEC("xdp")
int time_lookup(struct xdp_md *context)
{
    __u32 key = 0;
    struct lookup_round *round = bpf_map_lookup_elem(&rounds, &key);
    if (!round)
        return XDP_ABORTED;
    struct lookup *lookup = &round->lookups[round->next++ % ROUND_LOOKUPS];
    struct bpf_fib_lookup request = {.family = (__u8)round->family, .ifindex = round->ifindex};
    /* An IPv4 address shares its place with the first word of an IPv6 one. */
    __builtin_memcpy(request.ipv6_src, lookup->source, sizeof request.ipv6_src);
    __builtin_memcpy(request.ipv6_dst, lookup->destination, sizeof request.ipv6_dst);

    __u64 start_ns = bpf_ktime_get_ns();
    long result = bpf_fib_lookup(context, &request, sizeof request, 0);
    lookup->duration_ns = (__u32)(bpf_ktime_get_ns() - start_ns);
    lookup->result = (__s32)result;
    return XDP_PASS;
}

char program_license[] SEC("license") = "Dual MIT/GPL";
