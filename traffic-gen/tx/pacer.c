#include "pacer.h"

#include <math.h>
#include <sys/param.h>

#include "common/random.h"

#define CATCH_UP_MAX 1.25
#define STALL_S 200e-6  /* a shorter delay is repaid at once, if that takes few bursts */
#define LONG_GAP_S 1e-3 /* no turn takes this long unless the core was taken away */
#define STALL_BURSTS 4
#define OVERTIME_SHARE 0.02 /* how long past its end a late stream may run */
#define OVERTIME_S 0.01

static bool is_even(const struct pace *pace)
{
    return !pace->poisson && !pace->recorded.count && pace->group <= 1;
}

/* From one frame, or one group of them, to the next. */
static double period(const struct pacer *pacer)
{
    return (double)MAX(pacer->pace.group, 1) * pacer->interval;
}

static double fraction_for(const struct pace *pace, uint64_t number)
{
    uint64_t state = random_next(&(uint64_t){pace->seed}) + number;
    return random_fraction(&state);
}

static double slot_time(const struct pacer *pacer, double slot)
{
    return (double)(pacer->origin - pacer->base) + (slot - pacer->origin_slot) * pacer->interval;
}

/* Each frame draws a moment within its slot, and these put the frames of all even streams in order.
 * A frame is then due when the sum of their rates reaches its rank. Neither step would do alone: a
 * policer passes a fixed pattern of evenly spaced frames, and favors those after a long gap. */
static double interleaved_shift(const struct pacer *pacer)
{
    const struct pace *pace = &pacer->pace;
    double draw = fraction_for(pace, (uint64_t)pacer->slot);
    double moment = slot_time(pacer, pacer->slot) + draw * period(pacer);
    double rate = 1 / period(pacer), rank = pace->turn - draw; /* less the frames due by then */
    for (const struct pacer *peer = pacer->peer; peer != pacer; peer = peer->peer) {
        double slot =
            peer->origin_slot + (moment - slot_time(peer, peer->origin_slot)) / peer->interval;
        if (peer->interval == 0 || slot < 0 || slot >= peer->pace.slots)
            continue;
        if (!is_even(pace) || !is_even(&peer->pace))
            return (pace->turn + draw * pace->turn_length) * period(pacer);
        double part = slot - floor(slot);
        rank += (fraction_for(&peer->pace, (uint64_t)slot) < part) - part;
        rate += 1 / peer->interval;
    }
    return fmax(draw * period(pacer) + rank / rate, -pacer->slot * pacer->interval);
}

static double next_shift(const struct pacer *pacer)
{
    if (pacer->interval == 0 || pacer->pace.poisson)
        return 0;
    return pacer->peer ? interleaved_shift(pacer) : pacer->pace.turn * period(pacer);
}

void pace_back_to_back(struct pace *pace)
{
    pace->rate_pps = 0;
    pace->duration_ns += (int64_t)(OVERTIME_SHARE * (double)pace->duration_ns + OVERTIME_S * 1e9);
}

struct pacer pacer_make(const struct pace *pace, uint64_t trial_start, double ticks_per_s)
{
    uint64_t start = trial_start + (uint64_t)((double)pace->delay_ns / 1e9 * ticks_per_s);
    double duration = (double)pace->duration_ns / 1e9 * ticks_per_s;
    double interval = pace->rate_pps > 0 ? ticks_per_s / pace->rate_pps : 0;
    double slots = pace->slots > 0 ? pace->slots : (double)pace->frames;
    double group = (double)MAX(pace->group, 1) * interval;
    if (interval > 0) /* rounding the count may have made it longer */
        duration = MAX(duration, interval * slots);
    double overtime =
        interval > 0 ? OVERTIME_SHARE * duration + OVERTIME_S * ticks_per_s + group : 0;
    double allowance = MIN(STALL_S * ticks_per_s, STALL_BURSTS * (double)pace->burst * interval);
    struct pacer pacer = {
        .pace = *pace,
        .base = trial_start,
        .start = start,
        .end = start + (uint64_t)(interval > 0 ? interval * slots : duration),
        .cutoff = start + (uint64_t)(duration + overtime),
        .finish = start,
        .origin = start,
        .last_turn = trial_start,
        .long_gap = (uint64_t)(LONG_GAP_S * ticks_per_s),
        .interval = interval,
        .nominal_interval = interval,
        .allowance = allowance + (pace->group > 1 ? group : 0),
    };
    pacer.pace.slots = slots;
    pacer.pace.turn_length = pace->turn_length > 0 ? pace->turn_length : 1;
    pacer.shift = next_shift(&pacer);
    return pacer;
}

void pacer_interleave(struct pacer *const *pacers, size_t count)
{
    for (size_t i = 0; count > 1 && i < count; i++)
        pacers[i]->peer = pacers[(i + 1) % count];
    for (size_t i = 0; i < count; i++)
        pacers[i]->shift = next_shift(pacers[i]);
}

uint64_t pacer_next(const struct pacer *pacer)
{
    return pacer->base + (uint64_t)(int64_t)(slot_time(pacer, pacer->slot) + pacer->shift + 0.5);
}

/* The slot of frame `number`, given that of the frame before. A Poisson process with a known count
 * is that many uniform times, sorted; this draws the earliest of those that remain. */
static double slot_after(const struct pace *pace, uint64_t number, double previous)
{
    const struct recorded_times *recorded = &pace->recorded;
    if (recorded->count) {
        uint64_t rounds = number / recorded->count;
        return recorded->slots_per_ns * ((double)rounds * recorded->period_ns +
                                         (double)recorded->times_ns[number % recorded->count]);
    }
    if (!pace->poisson)
        return (double)(number - number % MAX(pace->group, 1));
    double remaining = (double)MAX(pace->frames - number, 1);
    return previous -
           (pace->slots - previous) * expm1(log1p(-fraction_for(pace, number)) / remaining);
}

static void spread_the_rest(struct pacer *pacer, uint64_t now)
{
    pacer->origin = now - (uint64_t)(int64_t)pacer->shift;
    pacer->origin_slot = pacer->slot;
    double lag = (double)(pacer->origin - pacer->start) - pacer->slot * pacer->nominal_interval;
    pacer->worst_lag = MAX(pacer->worst_lag, lag);
    double on_time =
        ((double)pacer->end - (double)pacer->origin) / (pacer->pace.slots - pacer->slot);
    pacer->interval = MAX(on_time, pacer->nominal_interval / CATCH_UP_MAX);
}

static size_t frames_within(const struct pacer *pacer, double slots, size_t most)
{
    if (is_even(&pacer->pace))
        return MIN(most, 1 + (size_t)slots);
    size_t count = 1;
    for (double slot = pacer->slot; count < most; count++) {
        slot = slot_after(&pacer->pace, pacer->sent + count, slot);
        if (slot > pacer->slot + slots)
            break;
    }
    return count;
}

size_t pacer_due(struct pacer *pacer, uint64_t now)
{
    if (now - pacer->last_turn > pacer->long_gap)
        pacer->stalled += now - pacer->last_turn;
    pacer->last_turn = now;
    uint64_t next = pacer_next(pacer);
    if (now < next || now >= pacer->cutoff)
        return 0;
    size_t most = MIN(pacer->pace.burst, pacer->pace.frames - pacer->sent);
    if (pacer->interval == 0 || !most)
        return most;
    double lag = (double)(now - next);
    if (lag > pacer->allowance) {
        spread_the_rest(pacer, now);
        lag = 0;
    }
    return frames_within(pacer, lag / pacer->interval, most);
}

void pacer_sent(struct pacer *pacer, size_t count, uint64_t now)
{
    pacer->finish = now;
    pacer->last_shift = pacer->shift;
    if (is_even(&pacer->pace) || pacer->interval == 0) {
        pacer->sent += count;
        pacer->slot = (double)pacer->sent;
        pacer->last_slot = pacer->slot - 1;
    } else {
        while (count--) {
            pacer->last_slot = pacer->slot;
            pacer->slot = slot_after(&pacer->pace, ++pacer->sent, pacer->slot);
        }
    }
    pacer->shift = next_shift(pacer);
}

bool pacer_finished(const struct pacer *pacer, uint64_t now)
{
    return pacer->sent == pacer->pace.frames || now >= pacer->cutoff;
}

void pacer_cut(struct pacer *pacer, uint64_t now)
{
    pacer->cutoff = MAX(pacer->start, MIN(pacer->cutoff, now));
}

double pacer_elapsed(const struct pacer *pacer)
{
    if (pacer->sent < pacer->pace.frames)
        return (double)(pacer->cutoff - pacer->start);
    double finish = (double)(pacer->finish - pacer->start) - pacer->last_shift;
    double rest = (pacer->pace.slots - pacer->last_slot) * pacer->interval;
    if (pacer->pace.group <= 1)
        return finish + rest;
    /* Sending the last group takes time, which is part of its slots. */
    double group_start = slot_time(pacer, pacer->last_slot) - (double)(pacer->start - pacer->base);
    return MAX(finish, group_start + rest);
}
