#include "stream.h"

#include <stdlib.h>

#include <rte_cycles.h>

#include "common/memory.h"
#include "packet/next_hops.h"
#include "packet/recording.h"
#include "port/capture_file.h"
#include "port/device.h"
#include "port/foreign_memory.h"

enum { POOL_FRAMES = 4095, POOL_CACHE = 512 };
/* As in Linux, the IP header is aligned and the Ethernet header is not: stores are twice as fast.
 */
enum { IP_ALIGN_BYTES = 2 };
#define FRAME_OFFSET (sizeof(struct rte_mbuf) + RTE_PKTMBUF_HEADROOM + IP_ALIGN_BYTES)
_Static_assert((int)POOL_FRAMES < PLAYBACK_ROUND_MIN,
               "a port holds no more frames than a pool has");

/* Small frames get small buffers, so that a burst touches few pages. */
static const uint16_t pool_rooms[POOL_SIZES] = {
    HEAD_BYTES, RTE_MBUF_DEFAULT_DATAROOM,
    RTE_ALIGN_CEIL(FRAME_BYTES_MAX + ENCAPSULATION_BYTES_MAX, 64)};

/* The index of the smallest buffers that hold such a frame. */
static unsigned pool_size_for(unsigned length)
{
    unsigned size = 0;
    while (size + 1 < POOL_SIZES && pool_rooms[size] < IP_ALIGN_BYTES + length)
        size++;
    return size;
}

size_t stream_pool_bytes(unsigned frame_bytes)
{
    size_t bytes = 0;
    unsigned largest =
        pool_size_for(RTE_MAX(frame_bytes + OVERREAD_BYTES, (unsigned)RTE_ETHER_MAX_LEN));
    for (unsigned size = 0; size <= largest; size++)
        bytes += BUFFER_OVERHEAD_BYTES + RTE_PKTMBUF_HEADROOM + pool_rooms[size];
    return POOL_FRAMES * bytes;
}

/* A playback may have pointed it elsewhere. */
static void fill_buffer(struct rte_mempool *pool, void *context, void *object, unsigned index)
{
    const struct buffer_content *frame = context;
    rte_pktmbuf_init(pool, NULL, object, index);
    ((struct rte_mbuf *)object)->data_off += IP_ALIGN_BYTES;
    memcpy(rte_pktmbuf_append(object, frame->length), frame->bytes, frame->length);
}

/* With no headroom, no driver puts a header of its own in front of the frame. */
static void empty_buffer(struct rte_mempool *pool, void *context, void *object, unsigned index)
{
    (void)pool, (void)context, (void)index;
    struct rte_mbuf *buffer = object;
    buffer->data_off = 0;
    buffer->buf_len = FRAME_BYTES_MAX;
}

/* On small pages DPDK would start each larger buffer on a page of its own, where all fall into the
 * same few cache sets. Only a NIC that reads them itself needs that. */
static struct rte_mempool *make_pool(const char *name, unsigned room, const struct port *port)
{
    return rte_mempool_create(name, POOL_FRAMES, FRAME_OFFSET - IP_ALIGN_BYTES + room, POOL_CACHE,
                              sizeof(struct rte_pktmbuf_pool_private), rte_pktmbuf_pool_init, NULL,
                              rte_pktmbuf_init, NULL,
                              port->file ? SOCKET_ID_ANY : rte_eth_dev_socket_id(port->id),
                              port_uses_dma(port) ? 0 : RTE_MEMPOOL_F_NO_IOVA_CONTIG);
}

static bool fill_pool(struct stream *stream, unsigned index)
{
    const struct frame_template *frame = &stream->stamper.frame;
    struct buffer_content content = {.mixed = frame->mixed}, *filled = &stream->filled;
    content.length = outer_fill(&stream->outer, frame, content.bytes);
    /* A loop's receiver gets these very buffers, and reads a little past a short frame's end. */
    unsigned size = pool_size_for(content.length + (stream->outer.shift ? OVERREAD_BYTES : 0));
    const bool in_place = stream->playback.whole && !stream->copies;
    size = in_place ? 0 : size;
    if (!stream->pools[size]) {
        AUTO_FREE char *name = format_text("stream%u.%u", index, size);
        stream->pools[size] = make_pool(name, pool_rooms[size], stream->port);
    }
    stream->pool = stream->pools[size];
    if (!stream->pool)
        return fail("DPDK could not make a pool: %s", rte_strerror(rte_errno));
    if (stream->playback.whole || filled->length != content.length ||
        filled->mixed != content.mixed || memcmp(filled->bytes, content.bytes, content.length) != 0)
        rte_mempool_obj_iter(stream->pool, in_place ? empty_buffer : fill_buffer, &content);
    *filled = stream->playback.whole ? (struct buffer_content){0} : content;
    return true;
}

static bool read_pace(const json_t *description, const struct stream_setting *setting,
                      struct pace *pace)
{
    const struct share share = setting->share;
    json_int_t frames = 0, duration_ns, delay_ns = 0, group = 0;
    double rate_pps;
    int poisson = false;
    if (!unpack(description, "{s:F, s?I, s:I, s?I, s?I, s?b}", "rate_pps", &rate_pps, "frames",
                &frames, "duration_ns", &duration_ns, "delay_ns", &delay_ns, "group", &group,
                "poisson", &poisson))
        return false;
    *pace = (struct pace){
        .rate_pps = frames ? rate_pps / share.count : 0,
        .frames = frames ? share_of((uint64_t)frames, share) : UINT64_MAX,
        .duration_ns = duration_ns,
        .delay_ns = delay_ns,
        .group = (uint64_t)group,
        .poisson = poisson,
        .seed = (uint64_t)json_get_count(description, "seed") ^ (uint64_t)setting->index << 52,
        .turn = (double)share.index / share.count,
        .turn_length = 1.0 / share.count,
        .slots = (double)frames / share.count,
    };
    const struct playback *playback = setting->playback;
    const double speed = json_get_number(description, "replay_speed");
    if (speed > 0 && playback->count)
        pace->recorded = (struct recorded_times){
            playback->times_ns, playback->packets,
            recording_period_ns(playback->times_ns[playback->packets - 1], playback->packets),
            rate_pps / 1e9 / speed};
    return true;
}

/* "sent_in" and "expected_in" are encapsulations. */
static bool read_encapsulations(struct stream *stream, const json_t *description, int family)
{
    struct encapsulation sent, expected;
    if (!encapsulation_unpack(json_object_get(description, "sent_in"), family, &sent) ||
        !encapsulation_unpack(json_object_get(description, "expected_in"), family, &expected))
        return false;
    outer_build(&stream->outer, &sent, &stream->stamper.frame);
    stream->as_sent = envelope_of(&sent, family);
    stream->expected = envelope_of(&expected, family);
    stream->expects_envelope = !encapsulation_is_bare(&expected);
    return !stream->playback.whole || !stream->outer.shift || fail("a capture is sent bare");
}

/* The flows of a stream with "requests" are noted for replies; "forgets" drops those noted before.
 */
static bool prepare_flows(struct stream *stream, const json_t *description,
                          const struct stream_setting *setting)
{
    struct stamper *stamper = &stream->stamper;
    bool requests = json_is_true(json_object_get(description, "requests"));
    stream->next_hops = (unsigned)RTE_MIN((uint64_t)json_get_count(description, "next_hops"),
                                          (uint64_t)NEXT_HOPS_MAX);
    stream->flows = requests ? setting->requests : &stream->own_flows;
    flow_table_begin(stream->flows, stream->playback.whole ? 0 : stamper_flow_stride(stamper),
                     setting->space.family, setting->trial,
                     json_is_true(json_object_get(description, "forgets")),
                     requests || stream->next_hops > 1);
    stamper->requests = stamper->replies ? setting->requests : NULL;
    return !stamper->replies ||
           (setting->requests->count == stream->flows->count &&
            setting->requests->entry_bytes == stream->flows->entry_bytes) ||
           fail("no such flows have been sent that could be answered");
}

bool stream_prepare(struct stream *stream, const json_t *description,
                    const struct stream_setting *setting)
{
    if (!read_pace(description, setting, &stream->pace))
        return false;
    stream->pace.burst = stream->port->kind->burst;
    const bool replays = json_is_true(json_object_get(description, "replay"));
    if (replays && !setting->playback->count)
        return fail("no recording is loaded");
    stream->playback =
        replays ? playback_part(setting->playback, setting->share) : (struct playback_part){0};
    stream->copies = replays && !foreign_memory_offer(stream->port, setting->playback->memory);
    stream->queue = (uint16_t)setting->share.index;
    stream->unrouted = stream->refused = 0;
    stream->announced = 0;
    stream->timeline = timeline_renew(stream->timeline, setting->slots);
    stream->unrouted_timeline = timeline_renew(stream->unrouted_timeline, setting->slots);
    stamper_set_id(&stream->stamper, setting->trial, setting->index);
    if (!stamper_prepare(&stream->stamper, description, setting->addresses, &setting->space,
                         stream->port->identity.mac, setting->share) ||
        !read_encapsulations(stream, description, setting->space.family) ||
        !prepare_flows(stream, description, setting))
        return false;
    if (replays)
        playback_address(setting->playback, stream->stamper.frame.bytes);
    return fill_pool(stream, setting->index);
}

void stream_free(struct stream *stream)
{
    prefix_set_free(&stream->stamper.addresses.sources);
    flow_table_free(&stream->own_flows);
    free(stream->timeline);
    free(stream->unrouted_timeline);
}

static void set_length(struct rte_mbuf *frame, uint16_t length)
{
    frame->pkt_len = frame->data_len = length;
}

static void make_from_template(struct stream *stream, uint32_t first, uint32_t time,
                               void *const *buffers, size_t count)
{
    const struct frame_template *frame = &stream->stamper.frame;
    const uint16_t shift = stream->outer.shift;
    stamp_frames(&stream->stamper, first, time, buffers, FRAME_OFFSET + shift, count);
    if (shift)
        outer_finish(&stream->outer, frame, first, buffers, FRAME_OFFSET, count);
    for (uint32_t i = 0; frame->mixed && i < count; i++)
        set_length(buffers[i], (uint16_t)(shift + stream->stamper.lengths[i]));
}

static void make_from_playback(struct stream *stream, uint64_t first, uint32_t time,
                               void *const *buffers, size_t count)
{
    const struct playback_frame *frames[BATCH];
    uint8_t *bytes = stream->playback.whole->memory.data;
    const bool copies = stream->copies;
    playback_stamp(&stream->playback, &stream->stamper, first, time, count, frames);
    for (size_t i = 0; i < count; i++) {
        struct rte_mbuf *buffer = buffers[i];
        const struct playback_frame frame = *frames[i];
        set_length(buffer, frame.length);
        if (copies) {
            memcpy((uint8_t *)buffer + FRAME_OFFSET, bytes + frame.at, frame.length);
        } else {
            buffer->buf_addr = bytes + frame.at;
            rte_mbuf_iova_set(buffer, FOREIGN_IOVA + (uint64_t)frame.at);
        }
    }
}

static void make_frames(struct stream *stream, uint32_t time, void *const *buffers, size_t count)
{
    if (stream->playback.whole)
        make_from_playback(stream, stream->pacer.sent, time, buffers, count);
    else
        make_from_template(stream, (uint32_t)stream->pacer.sent, time, buffers, count);
}

static size_t send_on_wire(struct stream *stream, struct rte_mbuf **frames, size_t count)
{
    struct departure *departure = &stream->departure;
    double ticks = departure_ticks(departure, frames, count);
    uint64_t now = rte_rdtsc();
    size_t taken = rte_eth_tx_burst(stream->port->id, stream->queue, frames, (uint16_t)count);
    departure_enter(departure, now, taken,
                    ticks - departure_ticks(departure, frames + taken, count - taken));
    return taken;
}

/* Returns how many of the frames count as sent. */
static size_t transmit(struct stream *stream, struct rte_mbuf **frames, size_t count, uint64_t now)
{
    const struct port *port = stream->port;
    size_t taken = 0;
    if (port->file)
        for (size_t i = 0; i < count; i++)
            capture_file_write(port->file, rte_pktmbuf_mtod(frames[i], uint8_t *),
                               frames[i]->data_len, now);
    else if (stream->departure.wire)
        taken = send_on_wire(stream, frames, count);
    else
        taken = rte_eth_tx_burst(port->id, stream->queue, frames, (uint16_t)count);
    if (taken == count)
        return count;
    rte_pktmbuf_free_bulk(frames + taken, (unsigned)(count - taken));
    stream->refused += port->kind->sends_into_dut ? count - taken : 0;
    /* Otherwise the rest are built again, with a new time, on the next turn. */
    return port->file || port->kind->sends_into_dut ? count : taken;
}

void stream_send(struct stream *stream, uint64_t now, const struct trial_clock *clock)
{
    void *buffers[BATCH];
    size_t due = pacer_due(&stream->pacer, now);
    if (due && stream->departure.wire)
        due = departure_admit(&stream->departure, &stream->pacer, due, &now);
    if (!due || rte_mempool_get_bulk(stream->pool, buffers, (unsigned)due) < 0)
        return;
    uint32_t first = (uint32_t)stream->pacer.sent;
    make_frames(stream, (uint32_t)(now >> clock->shift), buffers, due);
    atomic_store_explicit(&stream->announced, stream->pacer.sent + due, memory_order_release);
    size_t taken = transmit(stream, (struct rte_mbuf **)buffers, due, now);
    size_t misses = stamper_misses(&stream->stamper, first, taken);
    stream->unrouted += misses;
    if (clock->slots) {
        size_t slot = clock_slot(clock, now >> clock->shift);
        stream->timeline[slot] += taken - misses;
        stream->unrouted_timeline[slot] += misses;
    }
    pacer_sent(&stream->pacer, taken, now);
}
