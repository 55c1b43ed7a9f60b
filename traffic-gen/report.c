/* Adds up what the workers sent and received. */
#include <math.h>

#include "common/memory.h"
#include "tester.h"

enum { RX_STATS_MAX = WORKERS_MAX * WORKERS_MAX };

/* Those of every worker's share of a stream, on every queue of one port. Returns their count. */
static size_t find_stats(const struct tester *tester, size_t index, size_t port,
                         const struct rx_stats *found[RX_STATS_MAX])
{
    size_t count = 0;
    for (size_t sender = 0; sender < tester->worker_count; sender++)
        for (size_t queue = 0; queue < tester->worker_count; queue++) {
            found[count] = receiver_stats(&tester->workers[queue].receivers[port],
                                          tester->workers[sender].streams[index]);
            count += found[count] != NULL;
        }
    return count;
}

uint64_t trial_missing(const struct tester *tester)
{
    uint64_t missing = 0;
    for (size_t index = 0; index < tester->stream_count; index++) {
        uint64_t expected = 0;
        for (size_t w = 0; w < tester->worker_count; w++) {
            const struct stream *stream = tester->workers[w].streams[index];
            expected += stream->pacer.sent - stream->unrouted;
        }
        for (size_t port = 0; port < tester->port_count; port++) {
            const struct rx_stats *stats[RX_STATS_MAX];
            size_t count = find_stats(tester, index, port, stats);
            uint64_t arrived = 0;
            for (size_t i = 0; i < count; i++)
                arrived += stats[i]->window.received + stats[i]->window.corrupted;
            missing += count && expected > arrived ? expected - arrived : 0;
        }
    }
    return missing;
}

double trial_ns_per_unit(const struct tester *tester)
{
    return ldexp(1e9 / tester->ticks_per_s, (int)tester->clock.shift);
}

/* "buckets" has the index and then the count of each that is not empty. */
static json_t *histogram_report(const struct histogram *histogram)
{
    json_t *buckets = json_array();
    for (unsigned i = 0; i < HISTOGRAM_BUCKETS; i++)
        if (histogram->counts[i]) {
            json_array_append_new(buckets, json_integer(i));
            json_array_append_new(buckets, json_integer((json_int_t)histogram->counts[i]));
        }
    return json_pack("{s:I, s:I, s:o}", "min", (json_int_t)UINT32_MAX - histogram->inverted_min,
                     "max", (json_int_t)histogram->max, "buckets", buckets);
}

static json_t *latency_report(const struct histogram *histogram, const struct ipdv *ipdv,
                              double ns_per_unit)
{
    json_t *report = histogram_report(histogram);
    json_object_update_new(report, json_pack("{s:f, s:I, s:o, s:o}", "ns_per_unit", ns_per_unit,
                                             "steady", (json_int_t)ipdv->steady, "rises",
                                             histogram_report(&ipdv->rises), "falls",
                                             histogram_report(&ipdv->falls)));
    return report;
}

static void add(json_t *report, const char *name, uint64_t count)
{
    json_add_count(report, name, (int64_t)count);
}

static void add_counts(json_t *report, const char *name, const uint64_t *counts, size_t slots)
{
    if (slots && !json_object_get(report, name))
        json_object_set_new(report, name, json_array());
    json_t *timeline = json_object_get(report, name);
    for (size_t slot = 0; slot < slots; slot++) {
        if (slot == json_array_size(timeline))
            json_array_append_new(timeline, json_integer(0));
        json_t *count = json_array_get(timeline, slot);
        json_integer_set(count, json_integer_value(count) + (json_int_t)counts[slot]);
    }
}

static json_t *return_report(const struct tester *tester, const struct stream *stream,
                             const struct rx_stats *const *stats, size_t count)
{
    json_t *report = json_object();
    AUTO_FREE struct histogram *latency = allocate(1, sizeof *latency);
    AUTO_FREE struct ipdv *ipdv = allocate(1, sizeof *ipdv);
    for (size_t i = 0; i < count; i++) {
        const struct seq_window *window = &stats[i]->window;
        add(report, "received", window->received);
        add(report, "rewritten", stats[i]->rewritten);
        add(report, "corrupted", window->corrupted);
        add(report, "duplicated", window->duplicated);
        add(report, "reordered", window->reordered);
        add(report, "reordered_in_flow", window->reordered_in_flow);
        add_counts(report, "timeline", stats[i]->timeline, tester->clock.slots);
        add_counts(report, "arrivals", stats[i]->arrivals, tester->clock.slots);
        add_counts(report, "next_hops", stats[i]->by_next_hop,
                   stream->next_hops > 1 ? stream->next_hops : 0);
        if (stream->flows->count) {
            add(report, "retranslations", stats[i]->flow_changes.retranslations);
            add(report, "next_hop_changes", stats[i]->flow_changes.next_hop_changes);
        }
        histogram_merge(latency, &stats[i]->latency);
        ipdv_merge(ipdv, &stats[i]->ipdv);
    }
    json_object_set_new(report, "latency",
                        latency_report(latency, ipdv, trial_ns_per_unit(tester)));
    return report;
}

static void keep_longest(json_t *report, const char *name, double ns)
{
    json_object_set_new(report, name, json_rounded(fmax(ns, json_get_number(report, name))));
}

static json_t *stream_report(const struct tester *tester, size_t index)
{
    const double ns_per_tick = 1e9 / tester->ticks_per_s;
    json_t *returns = json_array(), *report = json_pack("{s:o}", "returns", returns);
    for (size_t w = 0; w < tester->worker_count; w++) {
        const struct stream *stream = tester->workers[w].streams[index];
        const struct pacer *pacer = &stream->pacer;
        add(report, "sent", pacer->sent);
        add(report, "unrouted", stream->unrouted);
        add(report, "refused", stream->refused);
        add_counts(report, "timeline", stream->timeline, tester->clock.slots);
        add_counts(report, "unrouted_timeline", stream->unrouted_timeline, tester->clock.slots);
        keep_longest(report, "elapsed_ns",
                     departure_elapsed(&stream->departure, pacer) * ns_per_tick);
        keep_longest(report, "stalled_ns",
                     stream->port->file ? 0 : (double)pacer->stalled * ns_per_tick);
        keep_longest(report, "lag_ns", pacer->worst_lag * ns_per_tick);
    }
    for (size_t port = 0; port < tester->port_count; port++) {
        const struct rx_stats *stats[RX_STATS_MAX];
        size_t count = find_stats(tester, index, port, stats);
        if (count)
            json_array_append_new(
                returns, return_report(tester, tester->workers[0].streams[index], stats, count));
    }
    return report;
}

/* The frames of a stream that came back on one port, of which any will do. */
static uint64_t count_returned(const struct tester *tester, size_t index)
{
    const struct rx_stats *stats[RX_STATS_MAX];
    size_t port = (size_t)__builtin_ctz(tester->workers[0].streams[index]->return_ports);
    uint64_t returned = 0;
    for (size_t count = find_stats(tester, index, port, stats); count--;)
        returned += stats[count]->window.received;
    return returned;
}

static void add_counters(const struct tester *tester, size_t port, json_t *report)
{
    uint64_t given = 0, returned = 0;
    for (size_t index = 0; index < tester->stream_count; index++) {
        if (tester->workers[0].streams[index]->port != &tester->ports[port])
            continue;
        for (size_t w = 0; w < tester->worker_count; w++)
            given += tester->workers[w].streams[index]->pacer.sent;
        returned += count_returned(tester, index);
    }
    port_counters_report(&tester->ports[port], &tester->counters_before[port], given, returned,
                         report);
}

static json_t *frames_by_queue(const struct tester *tester, size_t port)
{
    json_t *queues = json_array();
    for (size_t w = 0; w < tester->worker_count; w++) {
        const struct receiver *receiver = &tester->workers[w].receivers[port];
        uint64_t frames = 0;
        for (size_t i = 0; i < receiver->stream_count; i++)
            frames += receiver->stats[i]->window.received;
        json_array_append_new(queues, json_integer((json_int_t)frames));
    }
    return queues;
}

static json_t *port_report(const struct tester *tester, size_t port)
{
    json_t *report = json_pack("{s:o}", "by_queue", frames_by_queue(tester, port));
    add_counters(tester, port, report);
    for (size_t w = 0; w < tester->worker_count; w++) {
        const struct receiver *receiver = &tester->workers[w].receivers[port];
        add(report, "discovery", receiver->discovery);
        add(report, "answered", receiver->answered);
        add(report, "stray", receiver->stray);
        add(report, "mangled", receiver->mangled);
    }
    return report;
}

static json_t *probes_report(const struct probes *probes)
{
    if (!probes)
        return NULL;
    json_t *report =
        json_pack("{s:o}", "latency", latency_report(&probes->latency, &probes->ipdv, 1));
    add(report, "sent", probes->sent);
    add(report, "departed", probes->departed);
    add(report, "returned", probes->returned);
    add(report, "stamped", probes->stamped);
    add(report, "timed", probes->timed);
    json_add_count(report, "clock_error_ns", probes->clock_error_ns);
    return report;
}

json_t *trial_report(const struct tester *tester)
{
    json_t *streams = json_array(), *ports = json_array();
    for (size_t i = 0; i < tester->stream_count; i++)
        json_array_append_new(streams, stream_report(tester, i));
    for (size_t i = 0; i < tester->port_count; i++)
        json_array_append_new(ports, port_report(tester, i));
    return json_pack("{s:o*, s:o, s:o, s:o, s:b}", "probes", probes_report(tester->probes),
                     "gap_ns", json_rounded(tester->gap_ns), "streams", streams, "ports", ports,
                     "cut_short", tester->cut_short);
}
