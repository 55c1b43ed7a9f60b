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

struct pacer pacer_make(const struct pace *pace, uint64_t trial_start, double ticks_per_s)
{
    uint64_t start = trial_start + (uint64_t)((double)pace->delay_ns / 1e9 * ticks_per_s);
    double duration = (double)pace->duration_ns / 1e9 * ticks_per_s;
    double interval = pace->rate_pps > 0 ? ticks_per_s / pace->rate_pps : 0;
    if (interval > 0) /* rounding the count may have made it longer */
        duration = MAX(duration, interval * (double)pace->frames);
    double overtime = interval > 0 ? OVERTIME_SHARE * duration + OVERTIME_S * ticks_per_s : 0;
    double allowance = MIN(STALL_S * ticks_per_s, STALL_BURSTS * (double)pace->burst * interval);
    return (struct pacer){
        .pace = *pace,
        .start = start,
        .end = start + (uint64_t)(interval > 0 ? interval * (double)pace->frames : duration),
        .cutoff = start + (uint64_t)(duration + overtime),
        .finish = start,
        .origin = start,
        .last_turn = trial_start,
        .long_gap = (uint64_t)(LONG_GAP_S * ticks_per_s),
        .interval = interval,
        .nominal_interval = interval,
        .allowance = allowance + (pace->group > 1 ? (double)pace->group * interval : 0),
    };
}

uint64_t pacer_next(const struct pacer *pacer)
{
    return pacer->origin + (uint64_t)((pacer->slot - pacer->origin_slot) * pacer->interval + 0.5);
}

static bool is_even(const struct pace *pace)
{
    return !pace->poisson && pace->group <= 1;
}

/* The slot of frame `number`, given that of the frame before. A Poisson process with a known count
 * is that many uniform times, sorted; this draws the earliest of those that remain. */
static double slot_after(const struct pace *pace, uint64_t number, double previous)
{
    if (!pace->poisson)
        return (double)(number - number % MAX(pace->group, 1));
    uint64_t state = random_next(&(uint64_t){pace->seed}) + number;
    double remaining = (double)MAX(pace->frames - number, 1);
    return previous -
           ((double)pace->frames - previous) * expm1(log1p(-random_fraction(&state)) / remaining);
}

static void spread_the_rest(struct pacer *pacer, uint64_t now)
{
    double lag = (double)(now - pacer->start) - pacer->slot * pacer->nominal_interval;
    pacer->worst_lag = MAX(pacer->worst_lag, lag);
    double on_time =
        ((double)pacer->end - (double)now) / ((double)pacer->pace.frames - pacer->slot);
    pacer->interval = MAX(on_time, pacer->nominal_interval / CATCH_UP_MAX);
    pacer->origin = now;
    pacer->origin_slot = pacer->slot;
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
    if (is_even(&pacer->pace) || pacer->interval == 0) {
        pacer->sent += count;
        pacer->slot = (double)pacer->sent;
        pacer->last_slot = pacer->slot - 1;
        return;
    }
    while (count--) {
        pacer->last_slot = pacer->slot;
        pacer->slot = slot_after(&pacer->pace, ++pacer->sent, pacer->slot);
    }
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
    double finish = (double)(pacer->finish - pacer->start);
    double rest = ((double)pacer->pace.frames - pacer->last_slot) * pacer->interval;
    if (pacer->pace.group <= 1)
        return finish + rest;
    /* Sending the last group takes time, which is part of its slots. */
    double group_start = (double)(pacer->origin - pacer->start) +
                         (pacer->last_slot - pacer->origin_slot) * pacer->interval;
    return MAX(finish, group_start + rest);
}
