#include "tester_report.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "common/memory.h"

const char *const latency_names[LATENCY_QUANTILES] = {"min", "p50", "p90", "p99", "p999", "max"};

void latency_merge(struct latency *into, const struct latency *from)
{
    into->ns_per_unit = fmax(into->ns_per_unit, from->ns_per_unit);
    histogram_merge(&into->histogram, &from->histogram);
    ipdv_merge(&into->ipdv, &from->ipdv);
}

void probe_report_add(struct probe_report *sum, const struct probe_report *probes)
{
    if (!probes->sent)
        return;
    sum->sent += probes->sent;
    sum->departed += probes->departed;
    sum->returned += probes->returned;
    sum->stamped += probes->stamped;
    sum->timed += probes->timed;
    sum->clock_error_ns = MAX(sum->clock_error_ns, probes->clock_error_ns);
    latency_merge(&sum->latency, &probes->latency);
}

json_t *jitter_json(const struct latency *latency)
{
    const double unit_ns = latency->ns_per_unit;
    const struct ipdv *ipdv = &latency->ipdv;
    if (isnan(ipdv_quantile(ipdv, 0)))
        return json_null();
    double pdv =
        histogram_quantile(&latency->histogram, 0.999) - histogram_quantile(&latency->histogram, 0);
    return json_pack("{s:o, s:{s:o, s:o, s:o}}", "pdv", json_rounded(pdv * unit_ns), "ipdv", "min",
                     json_rounded(ipdv_quantile(ipdv, 0) * unit_ns), "p50",
                     json_rounded(ipdv_quantile(ipdv, 0.5) * unit_ns), "max",
                     json_rounded(ipdv_quantile(ipdv, 1) * unit_ns));
}

void latency_quantiles(const struct latency *latency, double ns[LATENCY_QUANTILES])
{
    static const double shares[LATENCY_QUANTILES] = {0, 0.5, 0.9, 0.99, 0.999, 1};
    for (size_t i = 0; i < LATENCY_QUANTILES; i++)
        ns[i] = histogram_quantile(&latency->histogram, shares[i]) * latency->ns_per_unit;
}

json_t *latency_json(const double ns[LATENCY_QUANTILES])
{
    if (isnan(ns[0]))
        return json_null();
    json_t *latency = json_object();
    for (size_t i = 0; i < LATENCY_QUANTILES; i++)
        json_object_set_new(latency, latency_names[i], json_rounded(ns[i]));
    return latency;
}

double timeline_sum(const struct timeline *timeline, int64_t from, int64_t end)
{
    int64_t sum = 0;
    for (size_t slot = (size_t)from; slot < (size_t)end && slot < timeline->slots; slot++)
        sum += timeline->frames[slot];
    return (double)sum;
}

static struct timeline decode_timeline(const json_t *parent, const char *name)
{
    const json_t *counts = json_object_get(parent, name);
    struct timeline timeline = {json_array_size(counts),
                                allocate(json_array_size(counts), sizeof(int64_t))};
    for (size_t slot = 0; slot < timeline.slots; slot++)
        timeline.frames[slot] = json_integer_value(json_array_get(counts, slot));
    return timeline;
}

/* "buckets" has the index and the count of each one that is not empty, in turn. */
static bool decode_histogram(const json_t *reply, struct histogram *histogram)
{
    json_t *buckets;
    if (!unpack(reply, "{s:o}", "buckets", &buckets))
        return false;
    for (size_t i = 0; i < json_array_size(buckets); i += 2) {
        uint64_t index = (uint64_t)json_integer_value(json_array_get(buckets, i));
        if (index >= HISTOGRAM_BUCKETS)
            return fail("malformed message: a histogram has no bucket %ju", (uintmax_t)index);
        histogram->counts[index] = (uint64_t)json_integer_value(json_array_get(buckets, i + 1));
    }
    if (json_array_size(buckets)) {
        histogram->inverted_min = ~(uint32_t)json_get_count(reply, "min");
        histogram->max = (uint32_t)json_get_count(reply, "max");
    }
    return true;
}

static bool decode_latency(const json_t *reply, struct latency *latency)
{
    latency->ipdv.steady = (uint64_t)json_get_count(reply, "steady");
    return unpack(reply, "{s:F}", "ns_per_unit", &latency->ns_per_unit) &&
           decode_histogram(reply, &latency->histogram) &&
           decode_histogram(json_object_get(reply, "rises"), &latency->ipdv.rises) &&
           decode_histogram(json_object_get(reply, "falls"), &latency->ipdv.falls);
}

static bool decode_probes(const json_t *reply, struct probe_report *probes)
{
    return !reply ||
           (unpack(reply, "{s:I, s:I, s:I, s:I, s:I, s:I}", "sent", &probes->sent, "departed",
                   &probes->departed, "returned", &probes->returned, "stamped", &probes->stamped,
                   "timed", &probes->timed, "clock_error_ns", &probes->clock_error_ns) &&
            decode_latency(json_object_get(reply, "latency"), &probes->latency));
}

static bool decode_return(const json_t *reply, struct return_report *back)
{
    back->by_sending = decode_timeline(reply, "timeline");
    back->by_arrival = decode_timeline(reply, "arrivals");
    back->retranslations = json_get_number(reply, "retranslations");
    back->next_hop_changes = json_get_number(reply, "next_hop_changes");
    const json_t *next_hops = json_object_get(reply, "next_hops");
    for (size_t i = 0; i < json_array_size(next_hops) && i < NEXT_HOPS_MAX; i++)
        back->by_next_hop[back->next_hop_count++] =
            json_integer_value(json_array_get(next_hops, i));
    return unpack(reply, "{s:I, s:I, s:I, s:I, s:I, s:I}", "received", &back->received, "rewritten",
                  &back->rewritten, "corrupted", &back->corrupted, "duplicated", &back->duplicated,
                  "reordered", &back->reordered, "reordered_in_flow", &back->reordered_in_flow) &&
           decode_latency(json_object_get(reply, "latency"), &back->latency);
}

static bool decode_stream(const json_t *reply, struct stream_report *stream)
{
    json_t *returns;
    if (!unpack(reply, "{s:I, s:I, s:I, s:I, s:I, s:I, s:o}", "sent", &stream->sent, "unrouted",
                &stream->unrouted, "refused", &stream->refused, "elapsed_ns", &stream->elapsed_ns,
                "stalled_ns", &stream->stalled_ns, "lag_ns", &stream->lag_ns, "returns", &returns))
        return false;
    if (json_array_size(returns) - 1 >= LAB_PORTS_MAX - 1)
        return fail("malformed message: a stream returns on %zu ports", json_array_size(returns));
    stream->routed_timeline = decode_timeline(reply, "timeline");
    stream->unrouted_timeline = decode_timeline(reply, "unrouted_timeline");
    stream->return_count = json_array_size(returns);
    stream->returns = allocate(stream->return_count, sizeof *stream->returns);
    for (size_t i = 0; i < stream->return_count; i++)
        if (!decode_return(json_array_get(returns, i), &stream->returns[i]))
            return false;
    return true;
}

static bool decode_port(const json_t *reply, struct port_report *port)
{
    for (size_t i = 0; i < CORES_MAX; i++)
        port->by_queue[i] =
            json_integer_value(json_array_get(json_object_get(reply, "by_queue"), i));
    port->link_lost = json_is_true(json_object_get(reply, "link_lost"));
    return unpack(reply, "{s:I, s:I, s:I, s:I, s:I, s:I}", "missed", &port->missed, "unsent",
                  &port->unsent, "discovery", &port->discovery, "answered", &port->answered,
                  "stray", &port->stray, "mangled", &port->mangled);
}

bool tester_report_decode(const json_t *reply, struct tester_report *report)
{
    tester_report_free(report);
    json_t *streams, *ports;
    int cut_short;
    if (!unpack(reply, "{s:o, s:o, s:b}", "streams", &streams, "ports", &ports, "cut_short",
                &cut_short))
        return false;
    if (json_array_size(streams) - 1 >= TRIAL_STREAMS || json_array_size(ports) > LAB_PORTS_MAX)
        return fail("malformed message: a report on %zu streams and %zu ports",
                    json_array_size(streams), json_array_size(ports));
    *report = (struct tester_report){.stream_count = json_array_size(streams),
                                     .port_count = json_array_size(ports),
                                     .gap_ns = json_get_number(reply, "gap_ns"),
                                     .cut_short = cut_short};
    for (size_t i = 0; i < report->port_count; i++)
        if (!decode_port(json_array_get(ports, i), &report->ports[i]))
            return false;
    for (size_t i = 0; i < report->stream_count; i++)
        if (!decode_stream(json_array_get(streams, i), &report->streams[i]))
            return false;
    return decode_probes(json_object_get(reply, "probes"), &report->probes);
}

void tester_report_free(struct tester_report *report)
{
    for (struct stream_report *stream = report->streams;
         stream < report->streams + report->stream_count; stream++) {
        for (size_t i = 0; i < stream->return_count; i++) {
            free(stream->returns[i].by_sending.frames);
            free(stream->returns[i].by_arrival.frames);
        }
        free(stream->returns);
        free(stream->routed_timeline.frames);
        free(stream->unrouted_timeline.frames);
    }
    *report = (struct tester_report){0};
}
