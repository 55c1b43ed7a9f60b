#include "loss.h"

#include <sys/param.h>

#include "common/memory.h"

const char *const cause_names[CAUSE_COUNT] = {
    "tester_unsent", "dut_ring_full",  "fast_path",       "bad_header",       "no_route",
    "rp_filter",     "not_forwarding", "too_big",         "ip_discard",       "conntrack_full",
    "netfilter",     "neighbor",       "dut_egress_full", "tester_ring_full",
};

static const struct {
    enum cause cause;
    const char *counter;
} ip_counters[] = {
    {CAUSE_BAD_HEADER, "ip.InHdrErrors"},      {CAUSE_BAD_HEADER, "ip.InTruncatedPkts"},
    {CAUSE_NO_ROUTE, "ip.InNoRoutes"},         {CAUSE_RP_FILTER, "ip.IPReversePathFilter"},
    {CAUSE_NOT_FORWARDING, "ip.InAddrErrors"}, {CAUSE_TOO_BIG, "ip.FragFails"},
    {CAUSE_IP_DISCARD, "ip.InDiscards"},       {CAUSE_IP_DISCARD, "ip.OutDiscards"},
    {CAUSE_CONNTRACK_FULL, "conntrack.drop"},
};

/* Over both links, since frames may go either way. */
static int64_t on_links(const json_t *counters, const char *name)
{
    AUTO_FREE char *in = format_text("in.%s", name), *out = format_text("out.%s", name);
    return json_get_count(counters, in) + json_get_count(counters, out);
}

static int64_t given_to_links(const json_t *counters)
{
    return on_links(counters, "tx_packets") + on_links(counters, "tx_dropped");
}

int64_t stack_forwarded(const json_t *dut)
{
    return json_get_count(dut, "ip.ForwDatagrams") + json_get_count(dut, "ip.OutForwDatagrams");
}

/* On a veth, a frame that finds no room in the ring counts as dropped by the end that sent it. */
static void count_at_links(const struct loss_evidence *evidence, int64_t *counts)
{
    const json_t *dut = evidence->dut, *far_ends = evidence->far_ends;
    if (far_ends)
        counts[CAUSE_TESTER_UNSENT] =
            MAX(0, evidence->offered + evidence->others_entering - given_to_links(far_ends));
    counts[CAUSE_DUT_RING_FULL] =
        evidence->refused + on_links(far_ends, "tx_dropped") + on_links(dut, "rx_missed");
    counts[CAUSE_TESTER_RING_FULL] = MAX(evidence->tester_missed, on_links(far_ends, "rx_dropped"));
    counts[far_ends ? CAUSE_TESTER_RING_FULL : CAUSE_DUT_EGRESS_FULL] +=
        on_links(dut, "tx_dropped");
}

/* Neither netfilter nor the neighbor queue counts its drops for each namespace. They are the frames
 * that entered the DUT, met no counted fate, and did not leave. Those that the IP layer had passed
 * on are the neighbor queue's; kernels before 6.6 do not say how many that was. */
static void infer_inside(const struct loss_evidence *evidence, int64_t counted, int64_t *counts)
{
    const json_t *dut = evidence->dut;
    int64_t left = given_to_links(dut);
    int64_t entered = on_links(dut, "rx_packets") - evidence->others_entering;
    int64_t vanished = MAX(0, entered - counted - (left - evidence->others_leaving));
    if (evidence->drops_early) { /* those that neither the path nor the stack passed on */
        int64_t through_stack = json_get_count(dut, "ip.InReceives") - counted -
                                MAX(0, MIN(left, stack_forwarded(dut)));
        counts[CAUSE_FAST_PATH] = MAX(0, vanished - MAX(0, through_stack));
        vanished -= counts[CAUSE_FAST_PATH];
    }
    int64_t after_ip = evidence->filters ? 0 : vanished;
    if (json_object_get(dut, "ip.OutTransmits") && !evidence->filters_egress)
        after_ip = json_get_count(dut, "ip.OutTransmits") - (left - evidence->discovery_leaving);
    counts[CAUSE_NEIGHBOR] = MAX(0, MIN(vanished, after_ip));
    counts[CAUSE_NETFILTER] = evidence->filters ? vanished - counts[CAUSE_NEIGHBOR] : 0;
}

static int64_t take(int64_t *count, int64_t wanted)
{
    int64_t taken = MAX(0, MIN(*count, wanted));
    *count -= taken;
    return taken;
}

struct losses explain_loss(const struct loss_evidence *evidence)
{
    int64_t counts[CAUSE_COUNT] = {0}, counted = 0;
    count_at_links(evidence, counts);
    for (size_t i = 0; i < COUNT_OF(ip_counters); i++) {
        int64_t count = json_get_count(evidence->dut, ip_counters[i].counter);
        counts[ip_counters[i].cause] += count;
        counted += count;
    }
    if (evidence->dut)
        infer_inside(evidence, counted, counts);

    /* An unrouted frame ends for want of a route, unless something dropped it before that. */
    int64_t unrouted = evidence->unrouted - take(&counts[CAUSE_NO_ROUTE], evidence->unrouted);
    for (enum cause cause = 0; cause <= CAUSE_NETFILTER; cause++)
        unrouted -= take(&counts[cause], unrouted);

    struct losses losses = {.unexplained = evidence->lost};
    for (enum cause cause = 0; cause < CAUSE_COUNT; cause++) {
        losses.counts[cause] = take(&counts[cause], losses.unexplained);
        losses.unexplained -= losses.counts[cause];
    }
    losses.inferred = losses.counts[CAUSE_FAST_PATH] + losses.counts[CAUSE_TESTER_UNSENT] +
                      losses.counts[CAUSE_NETFILTER] + losses.counts[CAUSE_NEIGHBOR];
    return losses;
}

enum cause losses_largest(const struct losses *losses)
{
    enum cause most = 0;
    for (enum cause cause = 0; cause < CAUSE_COUNT; cause++)
        if (losses->counts[cause] > losses->counts[most])
            most = cause;
    return most;
}

json_t *losses_json(const struct losses *losses)
{
    json_t *drops = json_object();
    for (enum cause cause = 0; cause < CAUSE_COUNT; cause++)
        if (losses->counts[cause])
            json_add_count(drops, cause_names[cause], losses->counts[cause]);
    return drops;
}
