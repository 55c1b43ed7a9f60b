#include "pacer.h"

#include <sys/param.h>

#define CATCH_UP_MAX 1.25
#define STALL_S 200e-6  /* a shorter delay is repaid at once, if that takes few bursts */
#define LONG_GAP_S 1e-3 /* no turn takes this long unless the core was taken away */
#define STALL_BURSTS 4
#define OVERTIME_SHARE 0.02 /* how long past its end a late stream may run */
#define OVERTIME_S 0.01

struct pacer pacer_make(const struct pace *pace, uint64_t start, double ticks_per_s)
{
    double duration = (double)pace->duration_ns / 1e9 * ticks_per_s;
    double interval = pace->rate_pps > 0 ? ticks_per_s / pace->rate_pps : 0;
    double overtime = interval > 0 ? OVERTIME_SHARE * duration + OVERTIME_S * ticks_per_s : 0;
    return (struct pacer){
        .frames = pace->frames,
        .burst = pace->burst,
        .start = start,
        .end = start + (uint64_t)(interval > 0 ? interval * (double)pace->frames : duration),
        .cutoff = start + (uint64_t)(duration + overtime),
        .finish = start,
        .origin = start,
        .last_turn = start,
        .long_gap = (uint64_t)(LONG_GAP_S * ticks_per_s),
        .interval = interval,
        .nominal_interval = interval,
        .allowance = MIN(STALL_S * ticks_per_s, STALL_BURSTS * (double)pace->burst * interval),
    };
}

uint64_t pacer_next(const struct pacer *pacer)
{
    double offset = (double)(pacer->sent - pacer->origin_frame) * pacer->interval;
    return pacer->origin + (uint64_t)(offset + 0.5);
}

static void spread_the_rest(struct pacer *pacer, uint64_t now)
{
    double lag = (double)(now - pacer->start) - (double)pacer->sent * pacer->nominal_interval;
    pacer->worst_lag = MAX(pacer->worst_lag, lag);
    double on_time = ((double)pacer->end - (double)now) / (double)(pacer->frames - pacer->sent);
    pacer->interval = MAX(on_time, pacer->nominal_interval / CATCH_UP_MAX);
    pacer->origin = now;
    pacer->origin_frame = pacer->sent;
}

size_t pacer_due(struct pacer *pacer, uint64_t now)
{
    if (now - pacer->last_turn > pacer->long_gap)
        pacer->stalled += now - pacer->last_turn;
    pacer->last_turn = now;
    uint64_t next = pacer_next(pacer);
    if (now < next || now >= pacer->cutoff)
        return 0;
    size_t most = MIN(pacer->burst, pacer->frames - pacer->sent);
    if (pacer->interval == 0 || !most)
        return most;
    double lag = (double)(now - next);
    if (lag > pacer->allowance) {
        spread_the_rest(pacer, now);
        return 1;
    }
    return MIN(most, 1 + (size_t)(lag / pacer->interval));
}

void pacer_sent(struct pacer *pacer, size_t count, uint64_t now)
{
    pacer->sent += count;
    pacer->finish = now;
}

bool pacer_finished(const struct pacer *pacer, uint64_t now)
{
    return pacer->sent == pacer->frames || now >= pacer->cutoff;
}

void pacer_cut(struct pacer *pacer, uint64_t now)
{
    pacer->cutoff = MIN(pacer->cutoff, now);
}

double pacer_elapsed(const struct pacer *pacer)
{
    if (pacer->sent < pacer->frames)
        return (double)(pacer->cutoff - pacer->start);
    return (double)(pacer->finish - pacer->start) + pacer->interval;
}
