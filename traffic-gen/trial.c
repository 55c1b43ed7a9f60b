#include "trial.h"

#include <math.h>

#include <rte_cycles.h>

#include "capture_file.h"
#include "common/clock.h"
#include "common/fail.h"
#include "common/stop.h"
#include "eal.h"

#define TIME_UNITS_PER_S_MAX 5e8           /* so that the signature's time takes over 8 s to wrap */
#define DRAIN_NS_MAX (5 * SECOND_NS)       /* however busy the link stays */
#define LOSS_CHECK_NS (2 * MILLISECOND_NS) /* how often the loss limit is looked at */
enum { RECEIVE_BURSTS_MAX = 8 }; /* in one turn, so that a flood cannot stop the sending */

static uint64_t ticks(const struct tester *tester, int64_t duration_ns)
{
    return (uint64_t)((double)duration_ns / 1e9 * tester->ticks_per_s);
}

static uint64_t missed_frames(const struct tester *tester)
{
    return port_missed(&tester->ports[tester->port_count - 1]);
}

bool trial_prepare(struct tester *tester, const json_t *description)
{
    int family, folded;
    const char *gateway_mac;
    json_t *streams;
    if (!unpack(description, "{s:i, s:b, s:s, s:o}", "family", &family, "folded", &folded,
                "gateway_mac", &gateway_mac, "streams", &streams))
        return false;
    tester->stream_count = 0;
    if (!tester->port_count || json_array_size(streams) - 1 >= STREAMS_MAX)
        return fail("a trial needs open ports, and 1 to %d streams", STREAMS_MAX);
    struct stream_setting setting = {.trial = ++tester->trial,
                                     .space = space_make(family, folded),
                                     .port = &tester->ports[SIDE_IN],
                                     .return_port = &tester->ports[tester->port_count - 1]};
    if (!parse_mac(gateway_mac, &setting.gateway_mac))
        return false;
    for (enum side side = 0; side < tester->port_count; side++) {
        tester->ports[side].identity.family = family;
        tester->ports[side].identity.address = space_host(&setting.space, side, HOST_TESTER);
        tester->ports[side].refused = 0;
        tester->others[side] = (struct other_frames){0};
    }
    for (unsigned i = 0; i < json_array_size(streams); i++)
        if (!stream_prepare(&tester->streams[i], i, json_array_get(streams, i), &setting))
            return false;
    tester->stream_count = json_array_size(streams);
    tester->ticks_per_s = setting.port->file ? 1e9 : eal_ticks_per_s();
    tester->time_shift = (unsigned)fmax(0, ceil(log2(tester->ticks_per_s / TIME_UNITS_PER_S_MAX)));
    tester->missed_before = missed_frames(tester);
    tester->cut_short = false;
    return true;
}

static void receive_all(struct tester *tester)
{
    for (size_t i = 0; i < tester->port_count; i++) {
        struct port *port = &tester->ports[i];
        for (int burst = 0; port->kind->receives && burst < RECEIVE_BURSTS_MAX; burst++)
            if (receive_burst(port, tester->streams, tester->stream_count, tester->time_shift,
                              &tester->others[i]) < BATCH)
                break;
    }
}

/* Gives each stream a turn. Returns whether any has more to send. */
static bool send_all(struct tester *tester, uint64_t now)
{
    bool more = false;
    for (size_t i = 0; i < tester->stream_count; i++) {
        stream_send(&tester->streams[i], now, (uint32_t)(now >> tester->time_shift));
        more |= !pacer_finished(&tester->streams[i].pacer, now);
    }
    return more;
}

/* Frames that later ones have passed. Those still in a queue are not among them. */
static uint64_t passed_over(const struct stream *stream)
{
    uint64_t in_flight = stream->pacer.sent - stream->ledger.next;
    uint64_t missing = stream_missing(stream) + stream->ledger.corrupted;
    return missing > in_flight ? missing - in_flight : 0;
}

static void cut_short(struct tester *tester, uint64_t now)
{
    tester->cut_short = true;
    for (size_t i = 0; i < tester->stream_count; i++)
        pacer_cut(&tester->streams[i].pacer, now);
}

static void send_in_real_time(struct tester *tester, uint64_t now, uint64_t loss_limit)
{
    const uint64_t check_interval = ticks(tester, LOSS_CHECK_NS);
    for (uint64_t next_check = now; send_all(tester, now) && !stop_requested(); now = rte_rdtsc()) {
        receive_all(tester);
        if (now < next_check)
            continue;
        next_check = now + check_interval;
        if (passed_over(&tester->streams[0]) > loss_limit)
            cut_short(tester, now);
    }
}

/* A file's clock jumps to whichever frame is due next. */
static void send_on_schedule(struct tester *tester, uint64_t now)
{
    while (send_all(tester, now) && !stop_requested()) {
        now = UINT64_MAX;
        for (size_t i = 0; i < tester->stream_count; i++) {
            const struct pacer *pacer = &tester->streams[i].pacer;
            if (pacer->sent < pacer->frames)
                now = RTE_MIN(now, pacer_next(pacer));
        }
    }
}

bool trial_send(struct tester *tester, uint64_t loss_limit)
{
    struct capture_file *file = tester->ports[SIDE_IN].file;
    uint64_t start = file ? 0 : rte_rdtsc();
    for (size_t i = 0; i < tester->stream_count; i++)
        tester->streams[i].pacer = pacer_make(&tester->streams[i].pace, start, tester->ticks_per_s);
    if (file)
        send_on_schedule(tester, start);
    else
        send_in_real_time(tester, start, loss_limit);
    tester->gap_ns =
        tester->last_sent ? (double)(start - tester->last_sent) * 1e9 / tester->ticks_per_s : NAN;
    for (size_t i = 0; i < tester->stream_count; i++)
        tester->last_sent = RTE_MAX(tester->last_sent, tester->streams[i].pacer.finish);
    return !file || capture_file_flush(file);
}

void trial_drain(struct tester *tester, int64_t quiet_ns, int64_t linger_ns)
{
    int64_t start_ns = now_ns(), last_ns = start_ns;
    uint64_t last_missing = UINT64_MAX;
    while (tester->ports[SIDE_IN].kind->receives && !stop_requested()) {
        int64_t now = now_ns(); /* first, so that a stall of our own is not taken for quiet */
        receive_all(tester);
        uint64_t missing = 0;
        for (size_t i = 0; i < tester->stream_count; i++)
            missing += stream_missing(&tester->streams[i]);
        if (missing != last_missing)
            last_ns = now;
        last_missing = missing;
        if (now - last_ns > (missing ? quiet_ns : linger_ns) ||
            now - start_ns > DRAIN_NS_MAX + quiet_ns)
            return;
    }
}

json_t *trial_report(const struct tester *tester)
{
    double ns_per_tick = 1e9 / tester->ticks_per_s;
    json_t *streams = json_array(), *ports = json_array();
    for (size_t i = 0; i < tester->stream_count; i++)
        json_array_append_new(streams, stream_report(&tester->streams[i], ns_per_tick,
                                                     ldexp(ns_per_tick, (int)tester->time_shift)));
    for (size_t i = 0; i < tester->port_count; i++) {
        const struct other_frames *others = &tester->others[i];
        json_array_append_new(ports, json_pack("{s:I, s:I, s:I, s:I, s:I}", "refused",
                                               (json_int_t)tester->ports[i].refused, "answered",
                                               (json_int_t)others->answered, "discovery",
                                               (json_int_t)others->discovery, "stray",
                                               (json_int_t)others->stray, "mangled",
                                               (json_int_t)others->mangled));
    }
    return json_pack("{s:o, s:o, s:o, s:I, s:b}", "gap_ns", json_rounded(tester->gap_ns), "streams",
                     streams, "ports", ports, "missed",
                     (json_int_t)(missed_frames(tester) - tester->missed_before), "cut_short",
                     tester->cut_short);
}
