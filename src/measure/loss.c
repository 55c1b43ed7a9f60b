/* Counts are doubles here, so that a sum with an absent counter is NaN, and explains nothing. */
#include "loss.h"

#include <math.h>
#include <sys/param.h>

const char *const cause_names[CAUSE_COUNT] = {
    "tester_unsent", "dut_ring_full", "fast_path",        "bad_header",
    "no_route",      "rp_filter",     "route_cache_full", "not_forwarding",
    "too_big",       "ip_discard",    "conntrack_full",   "netfilter",
    "neighbor",      "qdisc",         "dut_egress_full",  "tester_ring_full",
};

enum { ROUTED_PORTS = 3 }; /* the first two; only XDP sends frames to any other */

static double proven(double count)
{
    return count > 0 ? count : 0;
}

/* The trial's own frames, as the DUT's links counted them. */
struct crossings {
    double entered, left;
    double answers; /* to ARP and ND, which entered at any port */
};

/* On a veth, a frame that finds no room in the ring counts as dropped by the end that sent it. */
static struct crossings count_at_links(const struct loss_evidence *evidence, double *counts)
{
    struct crossings crossings = {.left = -(double)evidence->duplicated};
    double unsent = (double)evidence->offered;
    counts[CAUSE_DUT_RING_FULL] = (double)evidence->refused;
    for (size_t i = 0; i < LAB_PORTS_MAX; i++) {
        const struct link_counters *dut = &evidence->dut->links[i];
        const struct link_counters *far = &evidence->far_ends->links[i];
        const struct port_report *port = &evidence->ports[i];
        crossings.answers += (double)port->answered;
        if (evidence->ingress >> i & 1) {
            counts[CAUSE_TESTER_UNSENT] += (double)port->unsent;
            unsent += (double)port->answered - far->tx_packets - far->tx_dropped;
            counts[CAUSE_DUT_RING_FULL] += proven(far->tx_dropped);
            counts[CAUSE_QDISC] += proven(dut->ingress_qdisc_drops);
            crossings.entered +=
                dut->rx_packets - proven(dut->ingress_qdisc_drops) - (double)port->answered;
        }
        if (evidence->egress >> i & 1) {
            double kept = proven(dut->qdisc_drops) + proven(dut->qdisc_backlog);
            counts[CAUSE_QDISC] += kept;
            counts[CAUSE_TESTER_RING_FULL] += fmax((double)port->missed, far->rx_dropped);
            counts[isnan(far->rx_packets) ? CAUSE_DUT_EGRESS_FULL : CAUSE_TESTER_RING_FULL] +=
                proven(dut->tx_dropped);
            crossings.left += kept + dut->tx_packets + dut->tx_dropped -
                              (double)(port->discovery + port->stray - port->mangled);
        }
    }
    counts[CAUSE_TESTER_UNSENT] += proven(unsent);
    return crossings;
}

/* Returns their sum. */
static double count_in_ip(const struct dut_counters *dut, double *counts)
{
    const struct ip_counters *ip = &dut->ip;
    counts[CAUSE_BAD_HEADER] = proven(ip->in_hdr_errors) + proven(ip->in_truncated);
    counts[CAUSE_NO_ROUTE] = proven(ip->in_no_routes);
    counts[CAUSE_RP_FILTER] = proven(ip->reverse_path_filter);
    counts[CAUSE_ROUTE_CACHE_FULL] = proven(dut->route_cache.gc_dst_overflow);
    counts[CAUSE_NOT_FORWARDING] = proven(ip->in_addr_errors);
    counts[CAUSE_TOO_BIG] = proven(ip->frag_fails);
    /* An ICMP error of the router's own that a qdisc drops is in OutDiscards too. */
    counts[CAUSE_IP_DISCARD] =
        proven(ip->in_discards) + proven(ip->out_discards - counts[CAUSE_QDISC]);
    counts[CAUSE_CONNTRACK_FULL] = proven(dut->conntrack.drop);
    double sum = 0;
    for (enum cause cause = CAUSE_BAD_HEADER; cause <= CAUSE_CONNTRACK_FULL; cause++)
        sum += counts[cause];
    return sum;
}

/* A NIC's drops may reach its driver a trial late, and some drivers put them in rx_dropped, among
 * frames that did get in. So they explain only frames that the driver never saw, and that no other
 * counter has. */
static void count_at_nics(const struct loss_evidence *evidence, struct crossings crossings,
                          double *counts)
{
    double dropped = 0, missing = (double)(evidence->lost + evidence->unrouted);
    double unseen = (double)evidence->offered - crossings.entered - counts[CAUSE_TESTER_UNSENT] -
                    counts[CAUSE_DUT_RING_FULL];
    for (size_t i = 0; i < LAB_PORTS_MAX; i++) {
        const struct link_counters *dut = &evidence->dut->links[i];
        if (evidence->ingress >> i & 1) {
            dropped += proven(dut->rx_missed) + proven(dut->rx_dropped);
            unseen -= proven(dut->ingress_qdisc_drops);
        }
    }
    for (enum cause cause = 0; cause < CAUSE_COUNT; cause++)
        missing -= counts[cause];
    counts[CAUSE_DUT_RING_FULL] += proven(fmin(dropped, fmin(unseen, missing)));
}

static bool neighbors_failed(const struct neighbor_counters *neighbor)
{
    return neighbor->unresolved > 0 || neighbor->res_failed > 0 || neighbor->table_fulls > 0 ||
           neighbor->unresolved_discards > 0;
}

/* XDP, netfilter and the neighbor queue have no complete count of their drops. The IP layer's
 * counters say whether the frames vanished before it, in it or after it, and a cause is named where
 * only one was at work in that place.
 *
 * The tester's tally of ARP, ND and ICMP may be one frame early or late. It is in `left` alone, so
 * it cannot move a frame from one place to another. */
static void infer_inside(const struct loss_evidence *evidence, struct crossings crossings,
                         double counted, double *counts)
{
    const struct ip_counters *ip = &evidence->dut->ip;
    const struct droppers *droppers = &evidence->droppers;
    /* Without OutTransmits, the last count is ForwDatagrams, before postrouting. */
    bool counts_late = !isnan(ip->out_transmits);
    double passed_on = counts_late ? ip->out_transmits - ip->out_requests : ip->forwarded;
    double vanished = proven(crossings.entered - counted - crossings.left);
    double after =
        fmin(vanished, proven(passed_on + proven(evidence->dut->path_carried) - crossings.left));
    double within =
        fmin(vanished - after, proven(ip->in_receives - ip->in_delivers - counted - passed_on));
    double before = fmin(vanished - after - within,
                         proven(crossings.entered + crossings.answers - ip->in_receives));

    bool filters_after = droppers->egress_hook || (droppers->postrouting && !counts_late);
    if (filters_after != neighbors_failed(&evidence->dut->neighbor))
        counts[filters_after ? CAUSE_NETFILTER : CAUSE_NEIGHBOR] += after;
    if (droppers->netfilter)
        counts[CAUSE_NETFILTER] += within;
    if (droppers->fast_path || droppers->netfilter)
        counts[droppers->fast_path ? CAUSE_FAST_PATH : CAUSE_NETFILTER] += before;
}

static int64_t take(double *count, int64_t wanted)
{
    int64_t taken = MAX(0, MIN((int64_t)*count, wanted));
    *count -= (double)taken;
    return taken;
}

static struct losses share_out(const struct loss_evidence *evidence, double *counts)
{
    struct losses losses = {
        .unexplained = evidence->lost,
        .not_admitted = MIN(evidence->lost + evidence->unrouted,
                            (int64_t)(counts[CAUSE_TESTER_UNSENT] + counts[CAUSE_DUT_RING_FULL]))};
    /* An unrouted frame ends for want of a route, unless something dropped it before that. */
    int64_t unrouted = evidence->unrouted - take(&counts[CAUSE_NO_ROUTE], evidence->unrouted);
    double earlier = 0;
    for (enum cause cause = 0; cause <= CAUSE_NETFILTER; cause++)
        earlier += counts[cause];
    for (enum cause cause = 0; cause <= CAUSE_NETFILTER && earlier > 0; cause++) {
        double count = counts[cause]; /* each met the same mix of frames */
        unrouted -= take(&counts[cause], llround((double)unrouted * count / earlier));
        earlier -= count;
    }
    for (enum cause cause = 0; cause < CAUSE_COUNT; cause++) {
        losses.counts[cause] = take(&counts[cause], losses.unexplained);
        losses.unexplained -= losses.counts[cause];
    }
    return losses;
}

struct losses explain_loss(const struct loss_evidence *evidence)
{
    double counts[CAUSE_COUNT] = {0};
    struct crossings crossings = count_at_links(evidence, counts);
    bool is_routed = evidence->egress & ROUTED_PORTS;
    double in_ip = is_routed ? count_in_ip(evidence->dut, counts) : 0;
    count_at_nics(evidence, crossings, counts);
    if (is_routed)
        infer_inside(evidence, crossings, in_ip, counts);
    else
        counts[CAUSE_FAST_PATH] = proven(crossings.entered - crossings.left);
    return share_out(evidence, counts);
}

void explain_both_ways(const struct loss_evidence directions[2], const struct losses *together,
                       struct losses each[2])
{
    for (size_t i = 0; i < 2; i++) {
        double counts[CAUSE_COUNT] = {0};
        struct loss_evidence own = directions[i];
        count_at_nics(&own, count_at_links(&own, counts), counts);
        for (enum cause cause = 0; cause < CAUSE_COUNT; cause++)
            counts[cause] = fmin(counts[cause], (double)together->counts[cause]);
        own.unrouted = 0; /* `together` has left them out */
        each[i] = share_out(&own, counts);
    }
    const struct losses links[2] = {each[0], each[1]};
    for (enum cause cause = 0; cause < CAUSE_COUNT; cause++)
        for (size_t i = 0; i < 2; i++) {
            double shared = (double)(together->counts[cause] - links[0].counts[cause] -
                                     links[1].counts[cause] - links[!i].unexplained);
            int64_t taken = take(&shared, each[i].unexplained);
            each[i].counts[cause] += taken;
            each[i].unexplained -= taken;
        }
}

void losses_add(struct losses *sum, const struct losses *losses)
{
    for (enum cause cause = 0; cause < CAUSE_COUNT; cause++)
        sum->counts[cause] += losses->counts[cause];
    sum->unexplained += losses->unexplained;
    sum->not_admitted += losses->not_admitted;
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
