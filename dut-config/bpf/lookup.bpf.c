/* Times one call of bpf_fib_lookup(). BPF_PROG_TEST_RUN repeats the program, so it needs no loop.
 */
#include <linux/bpf.h>

#include <bpf/bpf_helpers.h>

#include "../../src/common/marks.h"
#include "lookup.h"

struct {
    __uint(type, BPF_MAP_TYPE_ARRAY);
    __uint(max_entries, 1);
    __type(key, __u32);
    __type(value, struct lookup_round);
} rounds SEC(".maps");

static __always_inline int look_up(void *context)
{
    __u32 key = 0;
    struct lookup_round *round = bpf_map_lookup_elem(&rounds, &key);
    if (!round)
        return 1;
    struct lookup *lookup = &round->lookups[round->next++ % ROUND_LOOKUPS];
    struct bpf_fib_lookup request = {.family = (__u8)round->family, .ifindex = round->ifindex};
    /* An IPv4 address shares its place with the first word of an IPv6 one. */
    __builtin_memcpy(request.ipv6_src, lookup->source, sizeof request.ipv6_src);
    __builtin_memcpy(request.ipv6_dst, lookup->destination, sizeof request.ipv6_dst);

    __u64 start_ns = bpf_ktime_get_ns();
    long result = bpf_fib_lookup(context, &request, sizeof request, 0);
    lookup->duration_ns = (__u32)(bpf_ktime_get_ns() - start_ns);
    lookup->result = (__s32)result;
    return 0;
}

/* Each test run of an XDP program waits for RCU twice, which takes far longer than its lookups. */
SEC("tc")
int time_lookup(struct __sk_buff *context)
{
    return look_up(context);
}

/* With the next hop resolved, as it is for a count, tc's helper would also check the MTU. */
SEC("xdp")
int count_lookup(struct xdp_md *context)
{
    MARK(MARK_BEGIN);
    int result = look_up(context);
    MARK(MARK_END);
    return result;
}

char program_license[] SEC("license") = "Dual MIT/GPL";
