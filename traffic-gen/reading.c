/* Tells fwdlab how a trial stands, without stopping it. The first worker does so between two of its
 * turns, since a thread would have to take some core away. Other workers go on counting meanwhile,
 * so their counts are a few frames apart. */
#include "common/serve.h"
#include "tester.h"

struct arrivals {
    uint64_t received, corrupted;
    uint64_t passed; /* the frames up to the last one that came */
    const struct rx_stats *busiest;
};

void readings_prepare(struct readings *readings, const json_t *description, double ticks_per_s)
{
    readings->period =
        (uint64_t)((double)json_get_count(description, "period_ns") / 1e9 * ticks_per_s);
    readings->with_missed = json_is_true(json_object_get(description, "missed"));
    readings->count = 0;
    if (readings->period)
        memset(readings->streams, 0, sizeof readings->streams);
}

static uint64_t peek(const uint64_t *count)
{
    return __atomic_load_n(count, __ATOMIC_RELAXED);
}

static void add_share(const struct tester *tester, const struct stream *share, struct arrivals *sum)
{
    size_t port = (size_t)__builtin_ctz(share->return_ports);
    uint64_t passed = 0;
    for (size_t queue = 0; queue < tester->worker_count; queue++) {
        const struct rx_stats *stats =
            receiver_stats(&tester->workers[queue].receivers[port], share);
        uint64_t next = peek(&stats->window.next), received = peek(&stats->window.received);
        passed = RTE_MAX(passed, next);
        sum->received += received;
        sum->corrupted += peek(&stats->window.corrupted);
        if (received > (sum->busiest ? peek(&sum->busiest->window.received) : 0))
            sum->busiest = stats;
    }
    sum->passed += passed;
}

/* Of the frames since the last reading. One queue stands for all, to keep this short. */
static void add_latency(json_t *reading, struct stream_readings *last, double ns_per_unit)
{
    struct histogram since = {.inverted_min = UINT32_MAX, .max = UINT32_MAX};
    for (unsigned i = 0; last->timed && i < HISTOGRAM_BUCKETS; i++) {
        since.counts[i] = peek(&last->timed->latency.counts[i]) - last->latency.counts[i];
        last->latency.counts[i] += since.counts[i];
    }
    json_object_set_new(reading, "p50_ns",
                        json_rounded(histogram_quantile(&since, 0.5) * ns_per_unit));
    json_object_set_new(reading, "p99_ns",
                        json_rounded(histogram_quantile(&since, 0.99) * ns_per_unit));
}

/* A frame is lost once a later one has come, or once none has for a whole period. */
static json_t *read_stream(struct tester *tester, size_t index)
{
    struct stream_readings *last = &tester->readings.streams[index];
    struct arrivals sum = {0};
    uint64_t sent = 0, unrouted = 0;
    for (size_t w = 0; w < tester->worker_count; w++) {
        const struct stream *share = tester->workers[w].streams[index];
        add_share(tester, share, &sum);
        sent += peek(&share->pacer.sent);
        unrouted += peek(&share->unrouted);
    }
    uint64_t arrived = sum.received + sum.corrupted;
    uint64_t due = sum.passed && arrived > last->arrived ? sum.passed : sent;
    last->arrived = arrived;
    last->timed = last->timed ?: sum.busiest;
    json_t *reading = json_object();
    json_add_count(reading, "sent", (int64_t)sent);
    json_add_count(reading, "unrouted", (int64_t)unrouted);
    json_add_count(reading, "refused", (int64_t)tester->workers[0].streams[index]->refused);
    json_add_count(reading, "received", (int64_t)sum.received);
    json_add_count(reading, "corrupted", (int64_t)sum.corrupted);
    json_add_count(reading, "lost", (int64_t)(due - RTE_MIN(due, arrived + unrouted)));
    add_latency(reading, last, trial_ns_per_unit(tester));
    return reading;
}

void readings_send(struct tester *tester, uint64_t now, bool is_last)
{
    struct readings *readings = &tester->readings;
    uint64_t elapsed = now - tester->start;
    uint64_t count =
        readings->period ? (elapsed + (is_last ? readings->period / 2 : 0)) / readings->period : 0;
    if (count == readings->count)
        return;
    readings->count = count;
    json_t *streams = json_array(), *missed = json_array();
    for (size_t i = 0; i < tester->stream_count; i++)
        json_array_append_new(streams, read_stream(tester, i));
    for (size_t i = 0; readings->with_missed && i < tester->port_count; i++)
        json_array_append_new(missed,
                              json_integer((json_int_t)(port_ring_missed(&tester->ports[i]) -
                                                        tester->counters_before[i].ring_missed)));
    serve_notify(json_pack("{s:o, s:o, s:o}", "elapsed_ns",
                           json_rounded((double)elapsed * 1e9 / tester->ticks_per_s), "streams",
                           streams, "missed", missed));
}
