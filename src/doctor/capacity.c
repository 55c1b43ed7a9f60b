#include "capacity.h"

#include <math.h>

#include "common/memory.h"
#include "lab/cabled.h"
#include "lab/nic.h"
#include "lab/tester.h"
#include "measure/load_facts.h"

#define MODEL "100Gbps"
#define COMMAND "fwdlab run lab=nic:" MODEL " src=random"
#define TRIAL_NS (30 * MILLISECOND_NS)
enum { TRIALS = 3 };

/* The best of a few, since other work only ever slows it down. */
static bool time_one_core(struct lab *lab, double *pps)
{
    struct trial_request request = tester_probe_request(lab);
    request.streams[0].shape.frame_bytes = ETHER_MIN_LEN;
    request.streams[0].sources = lab->space.range;
    stream_set_pace(&request.streams[0], 0, TRIAL_NS);
    struct table all = {.family = 4, .prefixes = &lab->space.range, .count = 1};
    if (!send_destinations(&lab->tester, 0, &all, 0))
        return false;
    for (int i = 0; i < TRIALS; i++) {
        AUTO(tester_report_free) struct tester_report report = {0};
        if (!tester_trial(lab, &request, &report))
            return false;
        const struct stream_report *stream = report.streams;
        *pps = fmax(*pps, (double)stream->returns->received / (double)stream->elapsed_ns * 1e9);
    }
    return true;
}

void capacity_check(const struct check_output *output, const struct lab_file *file)
{
    struct lab lab = {.kind = &lab_nic, .space = space_make(4, true)};
    struct core_wish one = {.count = 1};
    if (file)
        one = cores_among(&one, &file->tester.cores);
    double pps = 0;
    bool timed = (file ? cabled_start_agent(file, &lab.tester)
                       : agent_start(&lab.tester, "the tester", (struct job){0})) &&
                 nic_open(&lab, MODEL, cores_pack(&one), ETHER_MAX_LEN) &&
                 time_one_core(&lab, &pps);
    double link_pps =
        rate_pps((struct rate){.unit = RATE_BPS, .value = lab.link_bps}, ETHER_MIN_LEN);
    double cores = cores_to_fill(link_pps, pps, 1);
    if (timed)
        finding_add(output, cores <= CORES_MAX ? HEALTH_OK : HEALTH_LACKING,
                    cores <= CORES_MAX ? NULL : COMMAND " size=1518 # larger frames take fewer",
                    "one core sends and checks %.1f Mpps on a modelled NIC, so 100 GbE of 64-byte "
                    "frames takes tester_cores=%.0f",
                    pps / 1e6, cores);
    else
        finding_add(output, HEALTH_UNKNOWN, COMMAND, "%s", failure_message());
    agent_stop(&lab.tester);
    json_decref(lab.tester_facts);
}
