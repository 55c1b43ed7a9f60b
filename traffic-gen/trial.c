/* Runs the streams of a trial over the tester's ports. */
#include <math.h>

#include <rte_cycles.h>
#include <rte_launch.h>

#include "common/memory.h"
#include "common/serve.h"
#include "common/stop.h"
#include "port/capture_file.h"
#include "port/eal.h"
#include "tester.h"
#include "timestamps.h"

#define TIME_UNITS_PER_S_MAX 5e8           /* so that the signature's time takes over 8 s to wrap */
#define DRAIN_NS_MAX (5 * SECOND_NS)       /* however busy the link stays */
#define LOSS_CHECK_NS (2 * MILLISECOND_NS) /* between looks at the loss limit and the readings */
#define WORKER_START_NS MILLISECOND_NS     /* for the other cores to wake */
enum { SLOTS_MAX = 1 << 20, BUSY_FRAMES = 32 /* in a turn, which suggest that more are due */ };

static uint64_t ticks(const struct tester *tester, int64_t duration_ns)
{
    return (uint64_t)((double)duration_ns / 1e9 * tester->ticks_per_s);
}

static bool set_clock(struct tester *tester, const json_t *timeline)
{
    tester->ticks_per_s = tester->ports[SIDE_IN].file ? 1e9 : eal_ticks_per_s();
    unsigned shift = (unsigned)fmax(0, ceil(log2(tester->ticks_per_s / TIME_UNITS_PER_S_MAX)));
    tester->clock = (struct trial_clock){
        .shift = shift,
        .slot_units = ticks(tester, json_get_count(timeline, "slot_ns")) >> shift,
        .slots = (size_t)json_get_count(timeline, "slots"),
        .latency_from = (size_t)json_get_count(timeline, "latency_from"),
        .latency_end = (size_t)json_get_count(timeline, "latency_end"),
    };
    return !timeline || (tester->clock.slot_units && tester->clock.slots <= SLOTS_MAX) ||
           fail("a timeline has up to %d slots, of some length", SLOTS_MAX);
}

static bool prepare_ports(struct tester *tester, const struct space *space,
                          const json_t *own_addresses)
{
    for (size_t i = 0; i < tester->port_count; i++) {
        struct port *port = &tester->ports[i];
        if (!port_take_addresses(port, i, space,
                                 json_string_value(json_array_get(own_addresses, i))))
            return false;
        tester->counters_before[i] = port_counters_read(port);
        wire_reset(&port->wire, tester->counters_before[i].link.speed_mbps * 1e6, port->send_ring,
                   tester->ticks_per_s);
        for (size_t w = 0; w < tester->worker_count; w++)
            receiver_reset(&tester->workers[w].receivers[i], port, (uint16_t)w, &tester->clock);
    }
    return true;
}

/* A stream goes in at the first port and returns on all the others, or in reverse from the second
 * to the first. A lone port gets its own frames back. */
static void choose_ports(struct tester *tester, struct stream *stream, bool reverse)
{
    bool alone = tester->port_count == 1;
    stream->port = &tester->ports[reverse && !alone ? SIDE_OUT : SIDE_IN];
    stream->return_ports = reverse || alone ? 1 : (1U << tester->port_count) - 2;
}

static bool prepare_share(struct tester *tester, const json_t *description, size_t index,
                          const struct stream_setting *setting)
{
    struct stream **stream = &tester->workers[setting->share.index].streams[index];
    if (!*stream)
        *stream = memset(allocate_huge(sizeof **stream), 0, sizeof **stream);
    choose_ports(tester, *stream, json_is_true(json_object_get(description, "reverse")));
    if (!stream_prepare(*stream, description, setting) ||
        !port_send_queue((*stream)->port, (uint16_t)setting->share.index, (*stream)->pool,
                         &(*stream)->queue))
        return false;
    for (size_t port = 0; port < tester->port_count; port++)
        for (size_t w = 0; (*stream)->return_ports >> port & 1 && w < tester->worker_count; w++)
            receiver_expect(&tester->workers[w].receivers[port], *stream);
    return true;
}

bool trial_prepare(struct tester *tester, const json_t *description)
{
    int family, folded;
    json_t *streams, *timeline = NULL;
    tester->stream_count = 0;
    if (!unpack(description, "{s:i, s:b, s:o, s?o}", "family", &family, "folded", &folded,
                "streams", &streams, "timeline", &timeline))
        return false;
    if (!tester->port_count || json_array_size(streams) - 1 >= TRIAL_STREAMS_MAX)
        return fail("a trial needs open ports, and 1 to %d streams", TRIAL_STREAMS_MAX);
    if (!set_clock(tester, timeline))
        return false;
    struct stream_setting setting = {.trial = ++tester->trial,
                                     .space = space_make(family, folded),
                                     .playback = &tester->playback,
                                     .slots = tester->clock.slots};
    if (!prepare_ports(tester, &setting.space, json_object_get(description, "own_addresses")) ||
        !timestamps_prepare(tester, description))
        return false;
    for (size_t i = 0; i < json_array_size(streams); i++)
        for (unsigned w = 0; w < tester->worker_count; w++) {
            setting.index = (unsigned)i * WORKERS_MAX + w;
            setting.share = (struct share){w, (unsigned)tester->worker_count};
            const json_t *stream = json_array_get(streams, i);
            /* Those that have their flows in common draw them from the same lists. */
            setting.addresses =
                &tester->addresses[json_is_true(json_object_get(stream, "same_flows")) ? 0 : i];
            setting.requests = &tester->workers[w].requests;
            if (!prepare_share(tester, stream, i, &setting))
                return false;
        }
    tester->stream_count = json_array_size(streams);
    tester->cut_short = false;
    readings_prepare(&tester->readings, json_object_get(description, "readings"),
                     tester->ticks_per_s);
    tester->lead_in = ticks(tester, json_get_count(description, "lead_in_ns"));
    sample_reset(&tester->sample, (size_t)json_get_count(description, "sample"));
    for (size_t port = 0; tester->sample.wanted && port < tester->port_count; port++)
        tester->workers[0].receivers[port].sample = &tester->sample;
    return true;
}

static void receive_all(const struct tester *tester, struct worker *worker)
{
    for (size_t port = 0; port < tester->port_count; port++)
        receiver_poll(&worker->receivers[port]);
    if (tester->probes && worker == tester->workers)
        probes_poll(tester->probes, now_ns(), tester->sending == tester->worker_count);
}

/* Gives each of the worker's streams a turn. Returns whether any has more to send. */
static bool send_all(const struct tester *tester, struct worker *worker, uint64_t now)
{
    bool more = false;
    for (size_t i = 0; i < tester->stream_count; i++) {
        stream_send(worker->streams[i], now, &tester->clock);
        more |= !pacer_finished(&worker->streams[i]->pacer, now);
    }
    return more;
}

static uint64_t sent_by(const struct tester *tester, const struct worker *worker)
{
    uint64_t sent = 0;
    for (size_t i = 0; i < tester->stream_count; i++)
        sent += worker->streams[i]->pacer.sent;
    return sent;
}

/* Gives further turns until `frames` have gone, or one sends fewer than `least`. */
static bool send_many(const struct tester *tester, struct worker *worker, uint64_t now,
                      size_t frames, size_t least)
{
    uint64_t sent = sent_by(tester, worker);
    for (const uint64_t end = sent + frames;; now = rte_rdtsc()) {
        bool more = send_all(tester, worker, now);
        uint64_t before = sent;
        sent = sent_by(tester, worker);
        if (!more || sent >= end || sent - before < least)
            return more;
    }
}

/* Frames of the first stream that later ones have passed, so not those still in a queue. Only a
 * lone worker sees every frame, and can know. */
static uint64_t surely_lost(const struct tester *tester)
{
    const struct worker *worker = &tester->workers[0];
    const struct seq_window *window = &worker->receivers[tester->port_count - 1].stats[0]->window;
    uint64_t accounted = window->received + worker->streams[0]->unrouted;
    return tester->worker_count == 1 && window->next > accounted ? window->next - accounted : 0;
}

static void cut_short(struct tester *tester, struct worker *worker, uint64_t now)
{
    tester->cut_short = true;
    for (size_t i = 0; i < tester->stream_count; i++)
        pacer_cut(&worker->streams[i]->pacer, now);
}

static int work(void *argument)
{
    struct tester *tester = argument;
    struct worker *worker = &tester->workers[rte_lcore_id()];
    const uint64_t check_interval = ticks(tester, LOSS_CHECK_NS);
    const bool reads = worker == tester->workers;
    uint64_t next_check =
        tester->loss_limit == UINT64_MAX && !tester->readings.period ? UINT64_MAX : 0;
    while (rte_rdtsc() < tester->start)
        rte_pause();
    /* The send ring is filled before anything else runs, so that a burst begins with no gap. */
    const struct port *first = &tester->ports[SIDE_IN];
    if (first->wire.ticks_per_byte > 0)
        send_many(tester, worker, rte_rdtsc(), first->send_ring, 1);
    const size_t turn_frames = bursts_together(first) * first->kind->burst;
    for (uint64_t now = rte_rdtsc();
         send_many(tester, worker, now, turn_frames, BUSY_FRAMES) && !stop_requested();
         now = rte_rdtsc()) {
        receive_all(tester, worker);
        if (now < next_check)
            continue;
        next_check = now + check_interval;
        if (serve_was_interrupted() || (reads && surely_lost(tester) > tester->loss_limit))
            cut_short(tester, worker, now);
        if (reads)
            readings_send(tester, now, false);
    }
    if (reads)
        readings_send(tester, rte_rdtsc(), true);
    for (tester->sending--; tester->sending;)
        receive_all(tester, worker);
    return 0;
}

/* A file's clock jumps to whichever frame is due next. */
static void write_on_schedule(struct tester *tester)
{
    struct worker *worker = &tester->workers[0];
    for (uint64_t now = 0; send_all(tester, worker, now) && !stop_requested();) {
        now = UINT64_MAX;
        for (size_t i = 0; i < tester->stream_count; i++) {
            const struct pacer *pacer = &worker->streams[i]->pacer;
            if (pacer->sent < pacer->pace.frames)
                now = RTE_MIN(now, pacer_next(pacer));
        }
    }
}

void trial_begin(struct tester *tester, uint64_t start)
{
    tester->start = start;
    tester->clock.start_units = tester->start >> tester->clock.shift;
    tester->clock.timed_from_units = (tester->start + tester->lead_in) >> tester->clock.shift;
    tester->gap_ns = tester->last_sent
                         ? (double)(tester->start - tester->last_sent) * 1e9 / tester->ticks_per_s
                         : NAN;
    for (size_t w = 0; w < tester->worker_count; w++) {
        struct pacer *pacers[TRIAL_STREAMS_MAX];
        for (size_t i = 0; i < tester->stream_count; i++) {
            struct stream *stream = tester->workers[w].streams[i];
            stream->departure = departure_make(
                &stream->port->wire, tester->start,
                stream->outer.shift + stream->stamper.frame.length,
                stream->playback.whole ? NULL : &stream->stamper.frame, &stream->pace);
            stream->pacer = pacer_make(&stream->pace, tester->start, tester->ticks_per_s);
            pacers[i] = &stream->pacer;
        }
        pacer_interleave(pacers, tester->stream_count);
    }
}

bool trial_send(struct tester *tester, uint64_t loss_limit)
{
    struct capture_file *file = tester->ports[SIDE_IN].file;
    uint64_t start =
        file ? 0 : rte_rdtsc() + (tester->worker_count > 1 ? ticks(tester, WORKER_START_NS) : 0);
    tester->loss_limit = loss_limit;
    tester->sending = tester->worker_count;
    trial_begin(tester, start);
    if (file) {
        write_on_schedule(tester);
        return capture_file_flush(file);
    }
    rte_eal_mp_remote_launch(work, tester, CALL_MAIN);
    rte_eal_mp_wait_lcore();
    tester->last_sent = rte_rdtsc();
    return true;
}

void trial_drain(struct tester *tester, int64_t quiet_ns, int64_t linger_ns)
{
    int64_t start_ns = now_ns(), last_ns = start_ns;
    uint64_t last_missing = UINT64_MAX;
    while (tester->ports[SIDE_IN].kind->receives && !stop_requested()) {
        int64_t now = now_ns(); /* first, so that a stall of our own is not taken for quiet */
        for (size_t w = 0; w < tester->worker_count; w++)
            receive_all(tester, &tester->workers[w]);
        uint64_t missing = trial_missing(tester);
        if (missing != last_missing)
            last_ns = now;
        last_missing = missing;
        if (now - last_ns > (missing ? quiet_ns : linger_ns) ||
            now - start_ns > DRAIN_NS_MAX + quiet_ns)
            return;
    }
}
