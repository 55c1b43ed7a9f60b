/* The tester of a lab file: its ports, the speed of their links, and its own share of latency. */
#include <math.h>

#include "cabled.h"
#include "common/memory.h"
#include "host/progress.h"
#include "site.h"
#include "tester.h"

#define LOOP_TRIAL_NS (200 * MILLISECOND_NS)
enum { LOOP_RATE_PPS = 10000, LOOP_FRAMES = 2000 };

static json_t *describe_ports(const json_t *names)
{
    json_t *ports = json_array();
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        const char *name = list_text(names, side);
        json_array_append_new(ports, json_pack("{s:s, s:s, s:b}", "kind",
                                               port_is_pci(name) ? "pci" : "interface", "name",
                                               name, "must_be_unused", true));
    }
    return ports;
}

/* The spare ports of a loop get none of these. */
static void add_options(json_t *ports, const struct cell *cell)
{
    for (enum side side = 0; side < SIDE_COUNT; side++)
        json_object_update_new(json_array_get(ports, side),
                               json_pack("{s:b, s:s*}", "timestamps", cell->hardware_timestamps,
                                         "devargs", cell->lab->file->devargs));
}

static bool learn_ports(struct lab *lab)
{
    const struct lab_file *file = lab->kind->file;
    double mbps = NAN;
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        const json_t *port = json_array_get(json_object_get(lab->tester_facts, "ports"), side);
        const char *mac;
        if (!unpack(port, "{s:s}", "mac", &mac))
            return false;
        lab_learn_mac(lab, side, HOST_TESTER, mac);
        mbps = fmin(mbps, json_get_number(port, "speed_mbps"));
    }
    lab->link_bps = file->link_bps > 0 ? file->link_bps : mbps > 0 ? mbps * 1e6 : 0;
    json_object_set_new(lab->tester_facts, "link_bps",
                        json_rounded(lab->link_bps > 0 ? lab->link_bps : NAN));
    return true;
}

bool cabled_start_agent(const struct lab_file *file, struct agent *tester)
{
    json_auto_t *program = json_pack("[s]", file->program ? file->program : "fwdlab-gen");
    return file->tester.ssh ? site_start_agent(&file->tester, program, tester, "the tester")
                            : agent_start(tester, "the tester", (struct job){0});
}

static bool open_ports(struct lab *lab, const struct cell *cell, const json_t *names)
{
    const struct lab_file *file = lab->kind->file;
    struct core_wish cores = cores_among(&cell->tester_cores, &file->tester.cores);
    json_auto_t *ports = describe_ports(names);
    if (names == file->tester.ports)
        add_options(ports, cell);
    return cabled_start_agent(file, &lab->tester) &&
           tester_open(lab, cores_pack(&cores), json_incref(ports), lab_frame_bytes(cell)) &&
           learn_ports(lab);
}

/* At a load so light that no queue stands. */
static json_t *time_loop(struct lab *lab)
{
    lab_learn_mac(lab, SIDE_IN, HOST_DUT, lab_port_mac(lab, SIDE_OUT, HOST_TESTER));
    struct trial_request request = tester_probe_request(lab);
    request.streams[0].rate_pps = LOOP_RATE_PPS;
    request.streams[0].frames = LOOP_FRAMES;
    request.streams[0].duration_ns = LOOP_TRIAL_NS;
    AUTO(tester_report_free) struct tester_report report = {0};
    if (!tester_probe(lab) || !tester_trial(lab, &request, &report))
        return NULL;
    double ns[LATENCY_QUANTILES];
    latency_quantiles(&report.streams[0].returns[0].latency, ns);
    return latency_json(ns);
}

static bool learn_own_latency(const struct lab *lab, const struct cell *cell)
{
    struct cabled *cabled = cabled_of(lab->kind);
    if (!cabled->own_latency && cabled->file.latency_ns)
        cabled->own_latency = json_pack("{s:I}", "p50", (json_int_t)cabled->file.latency_ns);
    if (cabled->own_latency || !cabled->file.loop)
        return true;
    progress_activity("timing the looped cable");
    struct lab loop = {.kind = lab->kind, .space = space_make(lab->space.family, true)};
    cabled->own_latency = open_ports(&loop, cell, cabled->file.loop) ? time_loop(&loop) : NULL;
    agent_stop(&loop.tester);
    json_decref(loop.tester_facts);
    if (loop.dut_is_silent)
        return fail_as(FAILURE_NO_LINK,
                       "tester.loop: no frame came back; are its two ports cabled to each other?");
    return cabled->own_latency || fail_context("tester.loop");
}

bool cabled_start_tester(struct lab *lab, const struct cell *cell)
{
    if (agent_running(&lab->tester) && lab->tester_mtu == lab_mtu(cell))
        return true;
    agent_stop(&lab->tester);
    lab->tester_mtu = 0;
    if (!learn_own_latency(lab, cell) || !open_ports(lab, cell, lab->kind->file->tester.ports))
        return false;
    lab->tester_mtu = lab_mtu(cell);
    if (cabled_of(lab->kind)->own_latency)
        json_object_set(lab->tester_facts, "latency_ns", cabled_of(lab->kind)->own_latency);
    return true;
}
