#include "account.h"

/* A frame is stamped with the time at which it should leave the send ring. A NIC that takes several
 * cores' queues in another order can send it earlier. */
enum { EARLY_UNITS_MAX = 1 << 22 };

_Static_assert(BATCH <= UINT8_MAX, "a byte counts the frames of a burst");

/* One stream's frames of a burst, each as if it had come bare. */
struct matches {
    struct signatures signatures;
    const uint8_t *frames[BATCH];
    uint8_t next_hops[BATCH];
    uint8_t reencapsulated[BATCH];
    size_t count;
};

/* What all frames of one stream and burst are entered with. */
struct entry {
    const struct stream *stream;
    struct rx_stats *stats;
    struct burst *burst;
    uint64_t sent;
    size_t impossible;
};

void rx_stats_reset(struct rx_stats *stats, const struct stream *stream, size_t slots)
{
    *stats = (struct rx_stats){.window = stats->window,
                               .timeline = timeline_renew(stats->timeline, slots),
                               .arrivals = timeline_renew(stats->arrivals, slots)};
    seq_window_reset(&stats->window, stamper_flow_stride(&stream->stamper));
}

void rx_stats_free(struct rx_stats *stats)
{
    seq_window_free(&stats->window);
    free(stats->timeline);
    free(stats->arrivals);
}

ALWAYS_INLINE void keep(struct burst *burst, size_t index, size_t *left, const bool dissected)
{
    if (dissected)
        burst->dissections[*left] = burst->dissections[index];
    burst->frames[(*left)++] = burst->frames[index];
}

/* A frame that lacks the tags or the tunnel that were asked for would not reach its receiver. With
 * none asked for, any will do. */
ALWAYS_INLINE bool envelope_is_good(const struct stream *stream, const struct dissection *found)
{
    return !found->damaged &&
           (!stream->expects_envelope || envelopes_are_equal(&found->envelope, &stream->expected));
}

/* Returns whether it is the first good copy. */
ALWAYS_INLINE bool enter_number(struct entry *entry, uint32_t number, bool good)
{
    enum arrival arrival = seq_window_add(&entry->stats->window, number, entry->sent, good);
    entry->impossible += arrival == ARRIVAL_IMPOSSIBLE;
    return arrival == ARRIVAL_FIRST_INTACT;
}

ALWAYS_INLINE void match(struct entry *entry, struct matches *restrict matches,
                         const bool dissected)
{
    const struct stream *stream = entry->stream;
    const struct frame_template *sent = &stream->stamper.frame;
    struct burst *burst = entry->burst;
    const uint32_t type = load16(sent->bytes + 2 * ETHER_ADDR_LEN);
    size_t count = 0, left = 0;
    for (size_t i = 0, end = burst->count; i < end; i++) {
        const struct dissection *found = &burst->dissections[i];
        const size_t shift = dissected ? found->shift : 0, length = burst->frames[i].length - shift;
        const uint8_t *frame = burst->frames[i].frame, *data = frame + shift;
        const uint32_t *number = &matches->signatures.numbers[count];
        if (!stamp_recognize(&stream->stamper, data, length, &matches->signatures, count)) {
            keep(burst, i, &left, dissected);
        } else if (length != template_size(sent, *number)->length ||
                   (!shift && load16(data + 2 * ETHER_ADDR_LEN) != type) ||
                   (dissected && !envelope_is_good(stream, found))) {
            enter_number(entry, *number, false);
        } else {
            if (dissected) {
                matches->next_hops[count] = next_hop_of(frame);
                matches->reencapsulated[count] =
                    !envelopes_are_equal(&found->envelope, &stream->as_sent);
            }
            matches->frames[count++] = data;
        }
    }
    burst->count = left;
    matches->count = count;
}

static void note_arrivals(const struct entry *entry, uint32_t sent_time, uint64_t count)
{
    const struct trial_clock *clock = entry->burst->clock;
    const uint64_t now_units = entry->burst->now_units;
    uint32_t latency = (uint32_t)now_units - sent_time;
    if (latency > UINT32_MAX - EARLY_UNITS_MAX)
        latency = 0;
    if (clock->slots) {
        size_t slot = clock_slot(clock, now_units - latency);
        entry->stats->timeline[slot] += count;
        entry->stats->arrivals[clock_slot(clock, now_units)] += count;
        if (slot < clock->latency_from || slot >= clock->latency_end)
            return;
    }
    if (now_units - latency >= clock->timed_from_units) {
        histogram_add(&entry->stats->latency, latency, count);
        ipdv_add(&entry->stats->ipdv, latency, count);
    }
}

/* Frames that were not received are those that `outcomes` calls corrupted by now. */
static void keep_received(struct matches *matches, uint8_t *outcomes, bool dissected)
{
    size_t count = 0;
    for (size_t i = 0; i < matches->count; i++) {
        if (outcomes[i] == OUTCOME_CORRUPTED)
            continue;
        if (dissected) {
            matches->next_hops[count] = matches->next_hops[i];
            matches->reencapsulated[count] = matches->reencapsulated[i];
        }
        matches->signatures.numbers[count] = matches->signatures.numbers[i];
        matches->frames[count] = matches->frames[i];
        outcomes[count++] = outcomes[i];
    }
    matches->count = count;
}

static void note_changes(const struct entry *entry, struct matches *matches,
                         const uint8_t *outcomes)
{
    struct rx_stats *stats = entry->stats;
    struct flow_table *flows = entry->stream->flows;
    const bool dissected = entry->burst->dissected, counts_hops = entry->stream->next_hops > 1;
    const size_t count = matches->count;
    if (!dissected)
        memset(matches->reencapsulated, entry->stream->outer.shift > 0, BATCH);
    if (!counts_hops)
        memset(matches->next_hops, 0, BATCH);
    for (size_t i = 0; counts_hops && !dissected && i < count; i++)
        matches->next_hops[i] = next_hop_of(matches->frames[i]);
    uint8_t rewritten = 0, translated = 0;
    for (size_t i = 0; i < count; i++) {
        rewritten += (outcomes[i] != OUTCOME_INTACT) | matches->reencapsulated[i];
        translated |= outcomes[i] == OUTCOME_TRANSLATED;
    }
    stats->rewritten += rewritten;
    for (size_t i = 0; counts_hops && i < count; i++)
        stats->by_next_hop[matches->next_hops[i]]++;
    if (translated && !flows->in_use)
        flows->in_use = true;
    if (flows->count && flows->in_use)
        flow_table_enter(flows, &entry->stream->stamper.frame, matches->signatures.numbers,
                         matches->frames, matches->next_hops, count, &stats->flow_changes);
}

/* Frames of one burst share their time, and are noted together. */
static void enter_each(struct entry *entry, const struct matches *matches, bool numbers_entered,
                       uint8_t *outcomes)
{
    const uint32_t *numbers = matches->signatures.numbers, *times = matches->signatures.times;
    for (size_t i = 0, alike = 0; i < matches->count; i++) {
        if (numbers_entered || enter_number(entry, numbers[i], outcomes[i] != OUTCOME_CORRUPTED))
            alike++;
        else
            outcomes[i] = OUTCOME_CORRUPTED;
        if (alike && (i + 1 == matches->count || times[i + 1] != times[i])) {
            note_arrivals(entry, times[i], alike);
            alike = 0;
        }
    }
}

static void take_stamped(struct entry *entry)
{
    struct matches matches;
    if (entry->burst->dissected)
        match(entry, &matches, true);
    else
        match(entry, &matches, false);
    if (!matches.count)
        return;
    const uint32_t *numbers = matches.signatures.numbers, *times = matches.signatures.times;
    uint8_t outcomes[BATCH], seen = 0;
    stamp_verify(&entry->stream->stamper, &matches.signatures, matches.frames, matches.count,
                 outcomes);
    uint8_t least = UINT8_MAX;
    for (size_t i = 0; i < matches.count; i++) {
        seen |= outcomes[i];
        least = RTE_MIN(least, outcomes[i]);
    }
    const bool entered =
        least != OUTCOME_CORRUPTED &&
        seq_window_add_rising(&entry->stats->window, numbers, matches.count, entry->sent);
    if (entered && times[0] == times[matches.count - 1])
        note_arrivals(entry, times[0], matches.count);
    else
        enter_each(entry, &matches, entered, outcomes);
    if (!entered)
        keep_received(&matches, outcomes, entry->burst->dissected);
    if (seen > OUTCOME_INTACT || entry->burst->dissected || entry->stream->outer.shift ||
        entry->stream->flows->in_use)
        note_changes(entry, &matches, outcomes);
}

/* The frame does not tell when it was sent, so it counts in the slot in which it arrived. */
static void note_unsigned(const struct entry *entry)
{
    const struct trial_clock *clock = entry->burst->clock;
    entry->stats->window.received++;
    if (!clock->slots)
        return;
    entry->stats->timeline[clock_slot(clock, entry->burst->now_units)]++;
    entry->stats->arrivals[clock_slot(clock, entry->burst->now_units)]++;
}

static void take_replayed(struct entry *entry)
{
    const struct stream *stream = entry->stream;
    struct burst *burst = entry->burst;
    size_t left = 0;
    for (size_t i = 0; i < burst->count; i++) {
        const struct candidate candidate = burst->frames[i];
        const struct dissection found = burst->dissected && stream->expects_envelope
                                            ? burst->dissections[i]
                                            : (struct dissection){0};
        struct recognition packet;
        if (!playback_recognize(&stream->playback, &stream->stamper, entry->sent,
                                candidate.frame + found.shift, candidate.length - found.shift,
                                &packet)) {
            keep(burst, i, &left, burst->dissected);
            continue;
        }
        bool good = packet.outcome != OUTCOME_CORRUPTED && envelope_is_good(stream, &found);
        if (packet.is_signed ? !enter_number(entry, packet.number, good) : !good)
            continue;
        if (packet.is_signed)
            note_arrivals(entry, packet.time, 1);
        else
            note_unsigned(entry);
        entry->stats->rewritten += packet.outcome != OUTCOME_INTACT || found.shift;
        entry->stats->by_next_hop[next_hop_of(candidate.frame)]++;
    }
    burst->count = left;
}

size_t account_for(const struct stream *stream, struct rx_stats *stats, struct burst *burst)
{
    struct entry entry = {stream, stats, burst,
                          atomic_load_explicit(&stream->announced, memory_order_acquire), 0};
    (stream->playback.whole ? take_replayed : take_stamped)(&entry);
    return entry.impossible;
}
