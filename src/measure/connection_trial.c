#include "connection_trial.h"

#include <math.h>

#include "common/memory.h"
#include "destinations.h"
#include "host/progress.h"
#include "replies.h"
#include "run_trial.h"
#include "verdict.h"

#define HANDSHAKE_GAP_NS (10 * MILLISECOND_NS) /* from a frame to its answer, beside the slack */
#define VALIDATION_SHARE 0.8                   /* of the rate: RFC 9693's alpha */
#define FLUSH_NS (60 * SECOND_NS)
enum { OVERLAP_GAPS = 10 };

static void set_rate(struct stream_request *stream, double rate_per_s)
{
    stream_set_pace(stream, rate_per_s, (int64_t)((double)stream->shape.flows / rate_per_s * 1e9));
    stream->frames = stream->shape.flows;
}

/* A handshake is three streams, each a little behind the one that it answers. */
static struct trial_request opening(const struct lab *lab, const struct stream_request *first)
{
    const int family = lab->space.family;
    struct trial_request request = {{*first}, .stream_count = 1};
    int64_t gap_ns = HANDSHAKE_GAP_NS + lab->slack_ns, length_ns = first->duration_ns;
    if (first->shape.protocol == PROTOCOL_TCP_SYN) {
        request.streams[1] = stream_following(first, PROTOCOL_TCP_SYN_ACK, true, family);
        request.streams[2] = stream_following(first, PROTOCOL_TCP_CLIENT_ACK, false, family);
        request.streams[1].delay_ns = gap_ns;
        request.streams[2].delay_ns = 2 * gap_ns;
        request.stream_count = 3;
        length_ns += 2 * gap_ns;
    }
    if (2 * first->duration_ns >= length_ns && length_ns >= MILLISECOND_NS)
        request.timeline = trial_timeline(length_ns);
    return request;
}

static struct trial_request validation(const struct lab *lab, const struct stream_request *first)
{
    enum protocol protocol =
        first->shape.protocol == PROTOCOL_TCP_SYN ? PROTOCOL_TCP_SERVER_ACK : PROTOCOL_UDP;
    struct trial_request request = {{stream_following(first, protocol, true, lab->space.family)},
                                    .stream_count = 1};
    set_rate(request.streams, VALIDATION_SHARE * first->rate_pps);
    return request;
}

/* A stall matters only if it cost frames, or the rate of the opening. */
static void note_flaw(const struct trial_request *request, const struct trial *phase,
                      struct connection_trial *trial)
{
    AUTO_FREE char *flaw = trial_flaw(phase);
    bool answered_early = request->stream_count > 1 && phase->lag_ns > request->streams[1].delay_ns;
    bool was_slow = phase->shortfall.asked_pps > 0 && !request->streams[0].reverse;
    if (was_slow || ((flaw || answered_early) && trial->sustained < (double)trial->count))
        snprintf(trial->flaw, sizeof trial->flaw, "%s",
                 flaw ?: "the tester was stalled, and answered SYNs that it had yet to send");
}

static bool run_phase(struct measurement *measurement, struct trial_request request,
                      struct connection_trial *trial)
{
    const struct stream_request *first = request.streams;
    struct trial phase = {
        .plan = {first->rate_pps, first->duration_ns, .uneven = request.stream_count > 1}};
    AUTO(evidence_free) struct evidence evidence = {0};
    if (!trial_perform(measurement, request, &phase, &evidence))
        return false;
    for (size_t i = 0; i < phase.part_count; i++) {
        trial->held = fmin(trial->held, (double)phase.parts[i].counts.received);
        trial->sustained = fmin(trial->sustained, phase.parts[i].counts.sustained);
    }
    const struct conntrack_counters *conntrack = &evidence.moved.dut.conntrack;
    enum cause most = losses_largest(&phase.losses);
    if (phase.losses.counts[most] > phase.losses.unexplained)
        trial->cause = most;
    trial->overflowed += (double)trial_overflow(&phase);
    trial->was_refused |= conntrack->drop > 0 || conntrack->early_drop > 0;
    note_flaw(&request, &phase, trial);
    if (first->reverse)
        return true;
    trial->offered_per_s = trial->rate_per_s;
    if (phase.shortfall.asked_pps > 0)
        trial->offered_per_s = fmin(trial->rate_per_s, (double)phase.parts[0].counts.sent /
                                                           (double)phase.elapsed_ns * 1e9);
    trial->was_answered = !phase.parts[0].counts.received && phase.stray >= (int64_t)trial->count;
    trial->overlapped = first->duration_ns >= OVERLAP_GAPS * request.streams[1].delay_ns;
    trial->table_limit = conntrack->entries > 0 ? conntrack->limit : NAN;
    trial->ns_per_connection = phase.busy_ns / trial->held;
    return true;
}

bool connection_trial_run(struct measurement *measurement, double spare,
                          struct connection_trial *trial)
{
    struct lab *lab = measurement->lab;
    const double count = (double)trial->count;
    *trial = (struct connection_trial){trial->count, trial->rate_per_s, .held = count,
                                       .sustained = count, .cause = CAUSE_COUNT};
    progress_activity("%.0f connections at %.0f a second", count, trial->rate_per_s);
    json_auto_t *flushed =
        agent_request(&lab->dut, (struct request){"conntrack_flush", .lasts_ns = FLUSH_NS});
    struct stream_request first = stream_of(measurement, &measurement->cell->traffic);
    first.shape.flows = trial->count;
    first.requests = first.forgets = true;
    set_rate(&first, trial->rate_per_s);
    return flushed && run_phase(measurement, opening(lab, &first), trial) &&
           (trial->was_refused || count - trial->held > spare ||
            run_phase(measurement, validation(lab, &first), trial));
}

json_t *connection_trial_json(const struct connection_trial *trial)
{
    return json_pack("{s:I, s:o, s:o, s:o, s:o, s:s?, s:b, s:s?}", "connections",
                     (json_int_t)trial->count, "per_s", json_rounded(trial->rate_per_s),
                     "offered_per_s", json_rounded(trial->offered_per_s), "held",
                     json_rounded(trial->held), "sustained", json_rounded(trial->sustained),
                     "cause", trial->cause < CAUSE_COUNT ? cause_names[trial->cause] : NULL,
                     "refused", trial->was_refused, "disturbed", *trial->flaw ? trial->flaw : NULL);
}
