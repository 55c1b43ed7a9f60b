#include "evidence.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "common/cpu_times.h"
#include "common/memory.h"
#include "lab/paths.h"
#include "sustained.h"
#include "verdict.h"

void evidence_free(struct evidence *evidence)
{
    tester_report_free(&evidence->report);
}

/* Steals `members`. */
static bool ask_counters(struct agent *agent, const struct cell *cell, json_t *members,
                         struct dut_counters *counters)
{
    json_auto_t *request = members, *links = json_pack("[s]", side_name(SIDE_IN));
    for (unsigned i = 0; i < cell->egress; i++) {
        AUTO_FREE char *name = egress_name(i);
        json_array_append_new(links, json_string(name));
    }
    json_object_set(request, "links", links);
    json_auto_t *reply =
        agent_running(agent) ? agent_ask(agent, "counters", json_incref(request)) : json_object();
    *counters = dut_counters_decode(reply);
    return reply;
}

static int64_t steal_ns(const struct lab *lab)
{
    bool is_here = agent_running(&lab->dut) && lab->cores.count == CORE_ROLES && !lab->kind->file;
    AUTO_FREE char *text = is_here ? cpu_times_read() : NULL;
    struct cpu_times times;
    cpu_times_find(text, lab->cores.cpus[CORE_DUT], &times);
    return times.steal_ns;
}

static bool read_all(const struct measurement *measurement, bool after_frames,
                     struct counters *counters)
{
    struct lab *lab = measurement->lab;
    counters->steal_ns = steal_ns(lab);
    return ask_counters(&lab->dut, measurement->cell,
                        json_pack("{s:b, s:i, s:[i, i], s:b}", "after_frames", after_frames,
                                  "family", lab->space.family, "threads",
                                  lab->napi_threads[SIDE_IN], lab->napi_threads[SIDE_OUT],
                                  "software", getenv("FWDLAB_TEST_SOFTWARE_EVENTS") != NULL),
                        &counters->dut) &&
           ask_counters(&lab->far_ends, measurement->cell, json_object(), &counters->far_ends);
}

bool counters_read(const struct measurement *measurement, struct counters *counters)
{
    return read_all(measurement, false, counters);
}

bool counters_read_moved(const struct measurement *measurement, const struct counters *before,
                         struct counters *moved)
{
    struct counters after;
    if (!read_all(measurement, true, &after))
        return false;
    *moved = (struct counters){dut_counters_moved(&before->dut, &after.dut),
                               dut_counters_moved(&before->far_ends, &after.far_ends),
                               after.steal_ns - before->steal_ns};
    return true;
}

double fast_path_frames(const struct dut_counters *moved, int64_t passed)
{
    double unseen = (double)passed - moved->ip.forwarded;
    return !isnan(moved->path_carried) ? moved->path_carried : unseen < 0 ? 0 : unseen;
}

static struct frame_counts counts_of(const struct stream_report *stream,
                                     const struct return_report *back)
{
    /* Frames with no signature are only counted, so a copy of one looks like another. */
    int64_t copies = MAX(0, back->received + back->corrupted - stream->sent);
    int64_t came_back = back->received + back->corrupted - copies;
    /* With no router, or with a ruleset that redirects them, unrouted frames come back too. */
    int64_t sent = MAX(stream->sent - stream->unrouted, came_back);
    return (struct frame_counts){
        .sent = sent,
        .unrouted = stream->sent - sent,
        .received = back->received - copies,
        .rewritten = MIN(back->rewritten, back->received - copies),
        .retranslations = back->retranslations,
        .next_hop_changes = back->next_hop_changes,
        .corrupted = back->corrupted,
        .lost = sent - came_back,
        .duplicated = back->duplicated + copies,
        .reordered = back->reordered,
        .reordered_in_flow = back->reordered_in_flow,
        .sustained = (double)(back->received - copies),
    };
}

static void find_sustained(const struct trial_request *request, size_t index,
                           const struct stream_report *stream, const struct return_report *back,
                           struct trial *trial, struct frame_counts *counts)
{
    const struct timeline_request *timeline = &request->timeline;
    if (!timeline->slots)
        return;
    double length = (double)stream->elapsed_ns / (double)timeline->slot_ns;
    int64_t from = request->streams[index].delay_ns / timeline->slot_ns;
    size_t count = (size_t)MIN(timeline->slots - 1 - from, (int64_t)(length + 0.01));
    AUTO_FREE struct slot *slots = allocate(count, sizeof *slots);
    slots_add(slots, count, (size_t)from, stream, back);
    struct overload overload =
        overload_find(slots, count, (size_t)howmany(request->lead_in_ns, timeline->slot_ns));
    counts->sustained = sustained_frames(&overload, counts->sustained, length);
    if (request->lead_in_ns && overload.backlog > 0) /* nor does a slow start count */
        counts->sustained = fmin((double)counts->sent, overload.rate * length);
    counts->plateau = isnan(overload.plateau) ? counts->sustained : overload.plateau * length;
    trial->surge = fmax(trial->surge, overload.surge);
}

static struct loss_evidence loss_evidence_of(const struct lab *lab, const struct evidence *evidence,
                                             const struct frame_counts *counts, unsigned ingress,
                                             unsigned egress, int64_t refused)
{
    return (struct loss_evidence){
        .ingress = ingress,
        .egress = evidence->report.port_count == 1 ? ingress : egress,
        .lost = counts->lost,
        .unrouted = counts->unrouted,
        .offered =
            counts->sent + counts->unrouted + (ingress & 1 ? evidence->report.probes.sent : 0),
        .refused = refused,
        .duplicated = counts->duplicated,
        .ports = evidence->report.ports,
        .dut = &evidence->moved.dut,
        .far_ends = &evidence->moved.far_ends,
        .droppers = {lab->drops_early, lab->filters, lab->filters_postrouting, lab->filters_egress},
    };
}

/* A copy is expected on each port, and the trial gets the one that received the fewest. */
static void explain_ports(const struct lab *lab, const struct evidence *evidence, bool reverse,
                          struct trial *trial)
{
    const struct part *worst = trial->parts;
    for (size_t i = 0; i < trial->part_count; i++) {
        struct part *part = &trial->parts[i];
        struct loss_evidence own =
            loss_evidence_of(lab, evidence, &part->counts, reverse ? 2 : 1, reverse ? 1 : 2U << i,
                             evidence->report.streams[0].refused);
        part->losses = explain_loss(&own);
        worst = part->counts.received < worst->counts.received ? part : worst;
    }
    trial->counts = worst->counts;
    trial->losses = worst->losses;
}

static void explain_streams(const struct lab *lab, const struct evidence *evidence,
                            struct trial *trial)
{
    const struct stream_report *streams = evidence->report.streams;
    int64_t refused = 0;
    for (size_t i = 0; i < evidence->report.stream_count; i++) {
        counts_add(&trial->counts, &trial->parts[i].counts);
        refused += streams[i].refused;
    }
    bool both_ways = trial->parts_kind == PARTS_DIRECTIONS;
    struct loss_evidence together = loss_evidence_of(lab, evidence, &trial->counts,
                                                     both_ways ? 3 : 1, both_ways ? 3 : 2, refused);
    trial->losses = explain_loss(&together);
    if (!both_ways || evidence->report.stream_count > 2)
        return;
    struct loss_evidence directions[2];
    struct losses each[2];
    for (unsigned i = 0; i < 2; i++)
        directions[i] = loss_evidence_of(lab, evidence, &trial->parts[i].counts, 1U << i, 2U >> i,
                                         streams[i].refused);
    explain_both_ways(directions, &trial->losses, each);
    trial->parts[0].losses = each[0];
    trial->parts[1].losses = each[1];
}

static void add_stream(const struct trial_request *request, const struct tester_report *report,
                       size_t index, struct trial *trial)
{
    const struct stream_report *stream = &report->streams[index];
    for (size_t i = 0; i < stream->return_count && trial->part_count < PARTS_MAX; i++) {
        struct part *part = &trial->parts[trial->part_count++];
        part->counts = counts_of(stream, &stream->returns[i]);
        part->latency = stream->returns[i].latency;
        find_sustained(request, index, stream, &stream->returns[i], trial, &part->counts);
    }
    for (size_t hop = 0; hop < stream->returns[0].next_hop_count; hop++)
        trial->by_next_hop[hop] += stream->returns[0].by_next_hop[hop];
    trial->next_hop_count = MAX(trial->next_hop_count, stream->returns[0].next_hop_count);
    trial->elapsed_ns = MAX(trial->elapsed_ns, stream->elapsed_ns);
    trial->stalled_ns = MAX(trial->stalled_ns, stream->stalled_ns);
    trial->lag_ns = MAX(trial->lag_ns, stream->lag_ns);
    trial->was_refused |= stream->refused > 0;
    double directions = trial->parts_kind == PARTS_DIRECTIONS ? 2 : 1; /* `rate` counts both */
    if (stream_fell_short(&request->streams[index], stream, report->cut_short))
        trial->shortfall =
            (struct shortfall){directions * (double)stream->sent / (double)stream->elapsed_ns * 1e9,
                               directions * request->streams[index].rate_pps};
}

void trial_evaluate(const struct lab *lab, const struct trial_request *request,
                    const struct evidence *evidence, struct trial *trial)
{
    const struct tester_report *report = &evidence->report;
    const struct dut_counters *dut = &evidence->moved.dut;
    *trial = (struct trial){
        .plan = trial->plan,
        .receives = lab->kind->capabilities & CAN_RECEIVE,
        .has_own_core = lab->napi_threads[SIDE_IN] && !trial->plan.uneven,
        .hides_overflow = lab->kind->capabilities & CAN_FILL_LINK,
        .parts_kind = report->stream_count == 1     ? PARTS_PORTS
                      : request->streams[1].reverse ? PARTS_DIRECTIONS
                                                    : PARTS_STREAMS,
        .cut_short = report->cut_short,
        .gap_ns = report->gap_ns,
        .busy_ns = dut->busy_ns,
        .cpu = dut->cpu,
        .route_cache = route_cache_of(dut->route_cache),
        .steal_ns = evidence->moved.steal_ns,
        .stack_frames = dut->ip.forwarded,
        .surge = 1,
    };
    probe_report_add(&trial->probes, &report->probes);
    for (size_t i = 0; i < report->port_count; i++) {
        trial->stray += report->ports[i].stray;
        trial->link_lost |= report->ports[i].link_lost;
        for (size_t queue = 0; queue < CORES_MAX; queue++)
            trial->by_tester_queue[queue] += report->ports[i].by_queue[queue];
        trial->was_shaped |= dut->links[i].qdisc_overlimits > 0;
    }
    for (size_t i = 0; i < report->stream_count; i++)
        add_stream(request, report, i, trial);
    if (trial->parts_kind == PARTS_PORTS)
        explain_ports(lab, evidence, request->streams[0].reverse, trial);
    else
        explain_streams(lab, evidence, trial);
    const struct frame_counts *counts = &trial->counts;
    trial->fast_path_frames = fast_path_frames(dut, counts->received + counts->corrupted);
    trial->processed = isnan(dut->links[SIDE_IN].rx_packets)
                           ? NAN
                           : (double)(counts->sent + counts->unrouted - trial->losses.not_admitted -
                                      trial->losses.unexplained);
    if (lab->dut.has_forwarder)
        discount_polling(trial);
    trial_derive(trial);
}
