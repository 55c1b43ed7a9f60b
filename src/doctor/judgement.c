#include "judgement.h"

#include <math.h>

#include "common/memory.h"
#include "measure/queue_spread.h"
#include "results/store/members.h"

#define FULL_LINK_SHARE 0.99
#define UNEXPLAINED_SHARE 0.01  /* of the frames sent */
enum { OTHER_FRAMES_MAX = 10 }; /* ARP, ND and the like, which a port counts too */

#define ADD_CORES "$EDITOR LAB.lua # list more tester.cores"

static bool agrees(double counted, int64_t frames)
{
    return counted >= (double)frames && counted <= (double)(frames + OTHER_FRAMES_MAX);
}

void judge_counters(const struct check_output *output, const struct observation *seen)
{
    const struct frame_counts *counts = &seen->trial.counts;
    const long long sent = counts->sent + counts->unrouted, received = counts->received;
    if (counts->lost || counts->corrupted || counts->duplicated)
        finding_add(output, HEALTH_NOISE, "sudo ethtool --statistics INTERFACE # shows CRC errors",
                    "of %lld frames at a light load, %lld were lost, %lld corrupted and %lld "
                    "duplicated",
                    sent, (long long)counts->lost, (long long)counts->corrupted,
                    (long long)counts->duplicated);
    else if (isnan(seen->dut_received))
        finding_add(output, HEALTH_OK, NULL, "all %lld frames of a light load came back", received);
    else if (agrees(seen->dut_received, sent) && agrees(seen->dut_sent, received))
        finding_add(output, HEALTH_OK, NULL,
                    "all %lld frames of a light load came back, and the DUT's ports counted them",
                    received);
    else
        finding_add(output, HEALTH_NOISE, NULL,
                    "%lld frames went in and %lld came out, but the DUT's ports counted %.0f and "
                    "%.0f, so losses may get a wrong cause",
                    sent, received, seen->dut_received, seen->dut_sent);
}

static void judge_spread(const struct check_output *output, const char *whose, const json_t *frames)
{
    AUTO_FREE char *list = json_dumps(frames, JSON_ENCODE_ANY);
    if (json_is_null(frames))
        finding_add(output, HEALTH_UNKNOWN, NULL, "%s driver does not count each queue's frames",
                    whose);
    else if (queue_imbalance(frames) > QUEUE_IMBALANCE_NOTED)
        finding_add(output, HEALTH_NOISE, "sudo ethtool --show-rxfh INTERFACE # or send more flows",
                    "%s queues got unequal shares of the frames: %s", whose, list);
    else
        finding_add(output, HEALTH_OK, NULL, "%s queues got even shares of the frames: %s", whose,
                    list);
}

void judge_queues(const struct check_output *output, const struct observation *seen,
                  size_t tester_cores)
{
    const json_t *duts = member_at(seen->metrics, "dut_queue_frames.in");
    json_auto_t *testers = json_array();
    for (size_t queue = 0; queue < tester_cores; queue++)
        json_array_append_new(testers, json_integer(seen->trial.by_tester_queue[queue]));
    if (duts)
        judge_spread(output, "the DUT's", duts);
    if (tester_cores > 1)
        judge_spread(output, "the tester's", testers);
    if (!duts && tester_cores <= 1)
        finding_add(output, HEALTH_OK, NULL, "one for each port, so there is nothing to spread");
}

void judge_timestamps(const struct check_output *output, const struct observation *seen)
{
    const struct probe_report *probes = &seen->trial.probes;
    if (!probes->timed)
        finding_add(output, HEALTH_LACKING, NULL, "none of %lld probes was timed inside a load",
                    (long long)probes->sent);
    else
        finding_add(output, HEALTH_OK, NULL,
                    "the NICs timed %lld of %lld probes: a median of %.0f ns, within %lld ns, "
                    "against %.0f ns in software",
                    (long long)probes->timed, (long long)probes->sent,
                    json_number_value(member_at(seen->metrics, "hardware_latency_ns.p50")),
                    (long long)probes->clock_error_ns,
                    json_number_value(member_at(seen->metrics, "latency_ns.p50")));
}

void judge_line_rate(const struct check_output *output, const struct observation *seen)
{
    const struct trial *trial = &seen->trial;
    const long long missing = trial->counts.lost + trial->counts.corrupted;
    const double short_ns = /* of sending, by which it missed a full link */
        (FULL_LINK_SHARE - trial->offered_pps / seen->link_pps) * (double)trial->elapsed_ns;
    if (missing)
        finding_add(output, HEALTH_NOISE, trial->losses.unexplained ? NULL : ADD_CORES,
                    "at %.0f pps the loop lost %lld frames, and no counter has %lld of them",
                    trial->offered_pps, missing,
                    (long long)trial->losses.unexplained + trial->counts.corrupted);
    else if (isinf(seen->link_pps))
        finding_add(output, HEALTH_UNKNOWN, "$EDITOR LAB.lua # add link = \"10Gbps\"",
                    "the loop carried %.0f pps, on a link of unknown speed", trial->offered_pps);
    else if (short_ns > 0 && (double)trial->stalled_ns >= short_ns / 2)
        finding_add(output, HEALTH_NOISE, NULL,
                    "the tester sent %.0f of the %.0f pps that fill the link, and was off its "
                    "core for %.0f ms",
                    trial->offered_pps, seen->link_pps, (double)trial->stalled_ns / 1e6);
    else if (short_ns > 0)
        finding_add(output, HEALTH_LACKING, ADD_CORES,
                    "the tester sent %.0f of the %.0f pps that fill the link", trial->offered_pps,
                    seen->link_pps);
    else
        finding_add(output, HEALTH_OK, NULL, "%.0f pps filled the loop, and none was lost",
                    trial->offered_pps);
}

void judge_overload(const struct check_output *output, const struct observation *seen)
{
    const struct trial *trial = &seen->trial;
    const long long lost = trial->counts.lost, unexplained = trial->losses.unexplained;
    const long long own =
        trial->losses.counts[CAUSE_TESTER_RING_FULL] + trial->losses.counts[CAUSE_TESTER_UNSENT];
    if (own)
        finding_add(output, HEALTH_NOISE, ADD_CORES,
                    "at %.0f pps the tester itself lost %lld frames", trial->offered_pps, own);
    else if (!isnan(seen->dut_received) &&
             (double)unexplained > UNEXPLAINED_SHARE * (double)trial->counts.sent)
        finding_add(output, HEALTH_NOISE, NULL,
                    "at %.0f pps %lld frames were lost, and no counter has %lld of them",
                    trial->offered_pps, lost, unexplained);
    else
        finding_add(output, HEALTH_OK, NULL,
                    "at %.0f pps the DUT lost %lld frames, and counted %lld", trial->offered_pps,
                    lost, lost - unexplained);
}
