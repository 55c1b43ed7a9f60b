#include "probes.h"

#include <math.h>
#include <sys/param.h>

#include "common/clock.h"
#include "common/random.h"

#define LOOK_NS (MILLISECOND_NS / 10)
#define MEAN_GAP_NS MILLISECOND_NS
#define PATIENCE_NS (20 * MILLISECOND_NS) /* it doubles with each probe that comes later */
#define PATIENCE_NS_MAX (4 * SECOND_NS)   /* a latency has 32 bits */
enum { CLOCK_READINGS_MAX = 8 };

/* The receiver's clock is read between two readings of the sender's. */
static struct clock_offset read_offset(const struct probes *probes)
{
    int64_t before = probes->from->read_clock_ns(probes->from);
    if (probes->from->clock_index >= 0 && probes->from->clock_index == probes->to->clock_index)
        return (struct clock_offset){before, 0, 0};
    int64_t other = probes->to->read_clock_ns(probes->to);
    int64_t half = (probes->from->read_clock_ns(probes->from) - before + 1) / 2;
    return (struct clock_offset){before + half, other - before - half, half};
}

/* Each reading holds the load up, so it is repeated only if it was interrupted. */
static void reconcile(struct probes *probes)
{
    probes->offset = read_offset(probes);
    for (int i = 1; i < CLOCK_READINGS_MAX && probes->offset.error_ns > 2 * probes->least_error_ns;
         i++) {
        struct clock_offset again = read_offset(probes);
        probes->offset = again.error_ns < probes->offset.error_ns ? again : probes->offset;
    }
    if (!probes->least_error_ns || probes->offset.error_ns < probes->least_error_ns)
        probes->least_error_ns = probes->offset.error_ns;
}

bool probes_prepare(struct probes *probes, struct timed_port *from, struct timed_port *to,
                    const struct ptp_route *route, int64_t lead_in_ns)
{
    *probes = (struct probes){.from = from,
                              .to = to,
                              .route = *route,
                              .lead_in_ns = lead_in_ns,
                              .patience_ns = MAX(PATIENCE_NS, probes->patience_ns / 2),
                              .random = probes->random,
                              .probe.number = probes->probe.number};
    if ((from->prepare && !from->prepare(from)) || (to->prepare && !to->prepare(to)))
        return false;
    for (struct probe_arrival stale; to->read_arrival(to, &stale);)
        continue;
    reconcile(probes);
    return true;
}

static void launch(struct probes *probes, int64_t now_ns)
{
    uint8_t frame[PTP_FRAME_BYTES_MAX];
    probes->probe = (struct probe){(uint16_t)(probes->probe.number + 1), .launched_ns = now_ns};
    size_t length = ptp_write(&probes->route, probes->probe.number, frame);
    probes->probe.is_under_way = probes->from->send(probes->from, frame, length);
    probes->sent += probes->probe.is_under_way;
}

/* The clocks drift apart, so their offset at the arrival lies between those before and after. A
 * time outside that stretch is some other frame's. */
static bool enter_latency(struct probes *probes)
{
    const struct probe *probe = &probes->probe;
    const struct clock_offset before = probes->offset, *after = &probes->offset;
    reconcile(probes);
    int64_t span_ns = after->at_ns - before.at_ns, drift_ns = after->ahead_ns - before.ahead_ns;
    int64_t error_ns = MAX(before.error_ns, after->error_ns);
    int64_t since_ns = probe->arrival.ns - before.ahead_ns - before.at_ns; /* on the receiver's */
    if (span_ns <= 0 || span_ns + drift_ns <= 0 || probe->left_ns < before.at_ns ||
        since_ns > span_ns + drift_ns)
        return false;
    double latency_ns = (double)since_ns * (double)span_ns / (double)(span_ns + drift_ns) -
                        (double)(probe->left_ns - before.at_ns);
    if (latency_ns < 0 || latency_ns > UINT32_MAX)
        return false;
    histogram_add(&probes->latency, (uint32_t)llround(latency_ns), 1);
    ipdv_add(&probes->ipdv, (uint32_t)llround(latency_ns), 1);
    probes->clock_error_ns = MAX(probes->clock_error_ns, error_ns);
    return true;
}

/* The gap is random, so that probes keep no phase to the DUT's interrupts or timers. */
static void conclude(struct probes *probes, int64_t now_ns)
{
    struct probe *probe = &probes->probe;
    probe->is_under_way = false;
    probes->departed += probe->has_left;
    probes->returned += probe->has_arrived;
    probes->stamped += probe->arrival.is_timed;
    if (probe->has_left && probe->arrival.is_timed && enter_latency(probes)) {
        probes->timed++;
    } else {
        probes->ipdv.has_last = false;
        if (probes->from->forget)
            probes->from->forget(probes->from);
        if (probes->to->forget)
            probes->to->forget(probes->to);
    }
    probes->next_look_ns =
        now_ns + MEAN_GAP_NS / 2 + (int64_t)random_below(&probes->random, MEAN_GAP_NS);
}

static void look(struct probes *probes, int64_t now_ns)
{
    struct probe *probe = &probes->probe;
    probe->has_left = probe->has_left ||
                      probes->from->read_departure(probes->from, probe->number, &probe->left_ns);
    for (struct probe_arrival arrival;
         !probe->has_arrived && probes->to->read_arrival(probes->to, &arrival);) {
        probe->has_arrived = arrival.number == probe->number;
        if (probe->has_arrived)
            probe->arrival = arrival;
        else
            probes->patience_ns = MIN(2 * probes->patience_ns, PATIENCE_NS_MAX);
    }
    if ((probe->has_left && probe->has_arrived) ||
        now_ns - probe->launched_ns > probes->patience_ns)
        conclude(probes, now_ns);
}

void probes_poll(struct probes *probes, int64_t now_ns, bool may_send)
{
    if (!probes->next_look_ns)
        probes->next_look_ns = now_ns + probes->lead_in_ns;
    if (now_ns < probes->next_look_ns)
        return;
    probes->next_look_ns = now_ns + LOOK_NS;
    if (probes->probe.is_under_way)
        look(probes, now_ns);
    else if (may_send)
        launch(probes, now_ns);
}
