#include "evidence.h"

#include <math.h>
#include <sys/param.h>

#include "common/memory.h"

void counters_free(struct counters *counters)
{
    json_decref(counters->dut);
    json_decref(counters->far_ends);
    *counters = (struct counters){0};
}

bool counters_read(struct lab *lab, struct counters *counters)
{
    if (agent_running(&lab->dut)) {
        counters->stolen_ns = lab->cores.count == CORE_ROLES && !lab->kind->file
                                  ? cpu_stolen_ns(lab->cores.cpus[CORE_DUT])
                                  : 0;
        counters->dut =
            agent_ask(&lab->dut, "counters",
                      json_pack("{s:i, s:[i, i]}", "family", lab->space.family, "threads",
                                lab->napi_threads[SIDE_IN], lab->napi_threads[SIDE_OUT]));
        if (!counters->dut)
            return false;
    }
    if (!agent_running(&lab->far_ends))
        return true;
    counters->far_ends = agent_ask(&lab->far_ends, "counters", NULL);
    return counters->far_ends;
}

static void subtract(json_t *after, json_t *before)
{
    const char *name;
    json_t *value;
    json_object_foreach(before, name, value)
        json_add_count(after, name, -json_integer_value(value));
}

bool counters_read_moved(struct lab *lab, const struct counters *before, struct counters *moved)
{
    counters_free(moved);
    if (!counters_read(lab, moved))
        return false;
    moved->stolen_ns -= before->stolen_ns;
    subtract(moved->dut, before->dut);
    subtract(moved->far_ends, before->far_ends);
    return true;
}

static struct part read_part(const json_t *stream, const json_t *returned)
{
    struct part part = {
        .unrouted = json_get_count(stream, "unrouted"),
        .received = json_get_count(returned, "received"),
        .corrupted = json_get_count(returned, "corrupted"),
        .duplicated = json_get_count(returned, "duplicated"),
        .reordered = json_get_count(returned, "reordered"),
        .reordered_in_flow = json_get_count(returned, "reordered_in_flow"),
    };
    /* With no router, or with a ruleset that redirects them, unrouted frames come back too. */
    int64_t all = json_get_count(stream, "sent");
    int64_t excess =
        MAX(0, part.received + part.corrupted - all); /* of frames that are only counted */
    part.received -= excess;
    part.duplicated += excess;
    part.sent = MAX(all - part.unrouted, part.received + part.corrupted);
    part.unrouted = MAX(0, all - part.sent);
    for (size_t i = 0; i < LATENCY_QUANTILES; i++)
        part.latency_ns[i] =
            json_get_number(json_object_get(returned, "latency_ns"), latency_names[i]);
    return part;
}

/* Of two streams' latencies, the trial gets the worse. */
static void add_part(struct trial *trial, const struct part *part)
{
    trial->sent += part->sent;
    trial->unrouted += part->unrouted;
    trial->received += part->received;
    trial->corrupted += part->corrupted;
    trial->duplicated += part->duplicated;
    trial->reordered += part->reordered;
    trial->reordered_in_flow += part->reordered_in_flow;
    for (size_t i = 0; i < LATENCY_QUANTILES; i++)
        trial->latency_ns[i] = (i ? fmax : fmin)(trial->latency_ns[i], part->latency_ns[i]);
}

/* Where a copy is expected on several ports, the trial gets the port that received the fewest. */
static void add_stream(struct trial *trial, const json_t *stream)
{
    const json_t *returns = json_object_get(stream, "returns");
    struct part worst = {.received = INT64_MAX};
    for (size_t i = 0; i < json_array_size(returns) && trial->part_count < PARTS_MAX; i++) {
        struct part part = trial->parts[trial->part_count++] =
            read_part(stream, json_array_get(returns, i));
        worst = part.received < worst.received ? part : worst;
    }
    trial->parts_name = json_array_size(returns) > 1 ? "egress" : "streams";
    add_part(trial, &worst);
    trial->elapsed_ns = MAX(trial->elapsed_ns, json_get_count(stream, "elapsed_ns"));
    trial->stalled_ns = MAX(trial->stalled_ns, json_get_count(stream, "stalled_ns"));
    trial->lag_ns = MAX(trial->lag_ns, json_get_count(stream, "lag_ns"));
}

static int64_t total(const json_t *report, const char *list, const char *name)
{
    const json_t *items = json_object_get(report, list);
    int64_t sum = 0;
    for (size_t i = 0; i < json_array_size(items); i++)
        sum += json_get_count(json_array_get(items, i), name);
    return sum;
}

static struct losses find_causes(const struct lab *lab, const json_t *report,
                                 const struct counters *moved, const struct trial *trial)
{
    int64_t discovery = total(report, "ports", "discovery");
    return explain_loss(&(struct loss_evidence){
        .lost = trial->lost,
        .unrouted = trial->unrouted,
        .offered = trial->sent + trial->unrouted,
        .refused = total(report, "streams", "refused"),
        .tester_missed = total(report, "ports", "missed"),
        .others_entering = total(report, "ports", "answered"),
        .others_leaving =
            trial->duplicated + discovery + trial->stray - total(report, "ports", "mangled"),
        .discovery_leaving = lab->space.family == 4 ? discovery : 0, /* ND passes the IP layer */
        .dut = moved->dut,
        .far_ends = moved->far_ends,
        .drops_early = lab->drops_early,
        .filters = lab->filters,
        .filters_egress = lab->filters_egress,
    });
}

double fast_path_ratio(const json_t *dut, int64_t passed)
{
    if (!dut)
        return NAN;
    double slow = (double)stack_forwarded(dut), fast = json_get_number(dut, "path.carried");
    if (isnan(fast))
        fast = fmax(0, (double)passed - slow);
    return fast / (fast + slow);
}

void trial_evaluate(const struct lab *lab, const json_t *report, const struct counters *moved,
                    struct trial *trial)
{
    *trial = (struct trial){
        .plan = trial->plan,
        .planned_frames = trial->planned_frames,
        .receives = lab->kind->capabilities & CAN_RECEIVE,
        .has_own_core = lab->napi_threads[SIDE_IN] && !trial->plan.uneven,
        .hides_overflow = lab->kind->capabilities & CAN_FILL_LINK,
        .stray = total(report, "ports", "stray"),
        .was_refused = total(report, "streams", "refused"),
        .cut_short = json_is_true(json_object_get(report, "cut_short")),
        .gap_ns = json_get_number(report, "gap_ns"),
        .busy_ns = json_get_number(moved->dut, "cpu.busy_ns"),
        .stolen_ns = moved->stolen_ns,
        .latency_ns = {NAN, NAN, NAN, NAN, NAN, NAN},
    };
    const json_t *streams = json_object_get(report, "streams");
    for (size_t i = 0; i < json_array_size(streams); i++)
        add_stream(trial, json_array_get(streams, i));
    double seconds = (double)trial->elapsed_ns / 1e9;
    trial->lost = trial->sent - trial->received - trial->corrupted;
    trial->offered_pps = (double)(trial->sent + trial->unrouted) / seconds;
    trial->forwarded_pps = trial->receives ? (double)trial->received / seconds : NAN;
    trial->loss_ratio = trial->receives ? (double)trial->lost / (double)trial->sent : NAN;
    trial->fast_path_ratio = fast_path_ratio(moved->dut, trial->received + trial->corrupted);
    trial->losses = find_causes(lab, report, moved, trial);
}
