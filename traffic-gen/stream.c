#include "stream.h"

#include "capture_file.h"
#include "common/memory.h"

enum { POOL_FRAMES = 4095, POOL_CACHE = 512 };
#define FRAME_OFFSET (sizeof(struct rte_mbuf) + RTE_PKTMBUF_HEADROOM)

/* Small frames get small buffers, so that a burst touches few pages. */
static const uint16_t pool_rooms[POOL_SIZES] = {HEAD_BYTES, RTE_MBUF_DEFAULT_DATAROOM,
                                                FRAME_BYTES_MAX};

static void fill_buffer(struct rte_mempool *pool, void *context, void *object, unsigned index)
{
    (void)pool, (void)index;
    const struct frame_template *frame = context;
    rte_pktmbuf_reset(object);
    memcpy(rte_pktmbuf_append(object, frame->length), frame->bytes, frame->length);
}

static bool fill_pool(struct stream *stream, unsigned index)
{
    unsigned size = 0;
    while (pool_rooms[size] < stream->stamper.frame.length)
        size++;
    if (!stream->pools[size]) {
        AUTO_FREE char *name = format_text("stream%u.%u", index, size);
        stream->pools[size] =
            rte_pktmbuf_pool_create(name, POOL_FRAMES, POOL_CACHE, 0,
                                    pool_rooms[size] + RTE_PKTMBUF_HEADROOM, SOCKET_ID_ANY);
    }
    stream->pool = stream->pools[size];
    if (!stream->pool)
        return fail("DPDK could not make a pool: %s", rte_strerror(rte_errno));
    rte_mempool_obj_iter(stream->pool, fill_buffer, &stream->stamper.frame);
    return true;
}

bool stream_prepare(struct stream *stream, unsigned index, const json_t *description,
                    const struct stream_setting *setting)
{
    struct template_options options = {.family = setting->space.family,
                                       .source_mac = setting->port->identity.mac,
                                       .destination_mac = setting->gateway_mac};
    json_int_t frames = -1, duration_ns;
    double rate_pps = 0;
    if (!unpack(description, "{s:i, s?F, s?I, s:I}", "frame_bytes", &options.frame_bytes,
                "rate_pps", &rate_pps, "frames", &frames, "duration_ns", &duration_ns))
        return false;
    stream->pace =
        (struct pace){rate_pps, (uint64_t)frames, duration_ns, setting->port->kind->burst};
    stream->port = setting->port;
    stream->return_port = setting->return_port;
    stream->unrouted = 0;
    ledger_reset(&stream->ledger);
    stream->latency = (struct histogram){0};
    stamper_name(&stream->stamper, setting->trial, index);
    return address_pair_unpack(&stream->stamper.addresses, description, &stream->destinations,
                               &setting->space) &&
           template_build(&stream->stamper.frame, &options) && fill_pool(stream, index);
}

void stream_free(struct stream *stream)
{
    prefix_set_free(&stream->stamper.addresses.sources);
    prefix_set_free(&stream->destinations);
    ledger_free(&stream->ledger);
}

/* Returns how many of the frames the port took. */
static size_t transmit(struct port *port, struct rte_mbuf **frames, size_t count, uint64_t now)
{
    if (port->kind->sends_into_dut)
        return port_send_or_drop(port, frames, count);
    if (!port->file)
        return rte_eth_tx_burst(port->id, 0, frames, (uint16_t)count);
    for (size_t i = 0; i < count; i++)
        capture_file_write(port->file, rte_pktmbuf_mtod(frames[i], uint8_t *), frames[i]->data_len,
                           now);
    rte_pktmbuf_free_bulk(frames, (unsigned)count);
    return count;
}

void stream_send(struct stream *stream, uint64_t now, uint32_t time)
{
    const struct sampler *destination = &stream->stamper.addresses.destination;
    void *buffers[BATCH];
    size_t due = pacer_due(&stream->pacer, now);
    if (!due || rte_mempool_get_bulk(stream->pool, buffers, (unsigned)due) < 0)
        return;
    uint32_t first = (uint32_t)stream->pacer.sent;
    stamp_frames(&stream->stamper, first, time, buffers, FRAME_OFFSET, due);
    size_t taken = transmit(stream->port, (struct rte_mbuf **)buffers, due, now);
    if (taken < due) /* they are built again, with a new time, on the next turn */
        rte_mempool_put_bulk(stream->pool, buffers + taken, (unsigned)(due - taken));
    stream->unrouted += sampler_misses(destination, first, taken);
    pacer_sent(&stream->pacer, taken, now);
}

static json_t *latency_report(const struct histogram *latency, double ns_per_unit)
{
    static const struct {
        const char *name;
        double share;
    } quantiles[] = {{"min", 0},    {"p50", 0.5},    {"p90", 0.9},
                     {"p99", 0.99}, {"p999", 0.999}, {"max", 1}};
    json_t *report = json_object();
    for (size_t i = 0; i < COUNT_OF(quantiles); i++)
        json_object_set_new(
            report, quantiles[i].name,
            json_rounded(histogram_quantile(latency, quantiles[i].share) * ns_per_unit));
    return report;
}

json_t *stream_report(const struct stream *stream, double ns_per_tick, double ns_per_time_unit)
{
    const struct ledger *ledger = &stream->ledger;
    return json_pack(
        "{s:I, s:I, s:I, s:I, s:I, s:I, s:o, s:o, s:o, s:o}", "sent",
        (json_int_t)stream->pacer.sent, "unrouted", (json_int_t)stream->unrouted, "received",
        (json_int_t)ledger->received, "corrupted", (json_int_t)ledger->corrupted, "duplicated",
        (json_int_t)ledger->duplicated, "reordered", (json_int_t)ledger->reordered, "elapsed_ns",
        json_rounded(pacer_elapsed(&stream->pacer) * ns_per_tick), "stalled_ns",
        json_rounded(stream->port->file ? 0 : (double)stream->pacer.stalled * ns_per_tick),
        "lag_ns", json_rounded(stream->pacer.worst_lag * ns_per_tick), "latency_ns",
        ledger->received ? latency_report(&stream->latency, ns_per_time_unit) : json_null());
}
