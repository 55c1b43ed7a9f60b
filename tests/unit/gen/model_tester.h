/* A tester on the modelled NICs, whose cores the calling thread plays itself. */
#pragma once

#include <sched.h>
#include <unistd.h>

#include <rte_cycles.h>

#include "open.h"
#include "tester.h"

static inline bool open_models(struct tester *tester, size_t cores, const char *options)
{
    if (setsid() < 0) /* the generator raises the priority of its whole session */
        return fail("it needs a session of its own; start it through timeout");
    json_t *cpus = json_array();
    while (json_array_size(cpus) < cores)
        json_array_append_new(cpus, json_integer(sched_getcpu()));
    json_auto_t *port =
        json_pack("{s:s, s:o}", "kind", "model", "model", json_loads(options, 0, NULL));
    json_auto_t *request =
        json_pack("{s:o, s:i, s:[O, O]}", "cpus", cpus, "frame_bytes", 1518, "ports", port, port);
    json_auto_t *reply = open_tester(tester, request);
    return reply;
}

/* Of 64-byte frames with random addresses, as fast as stream_send() is called, for 10 s. */
static inline bool prepare_stream(struct tester *tester)
{
    struct prefix all = space_make(4, true).range;
    json_auto_t *body = json_pack("{s:i, s:i}", "family", 4, "unrouted", 0);
    struct message list = {body, {&all, sizeof all}};
    json_auto_t *trial = json_loads(
        "{\"family\": 4, \"folded\": true, \"streams\": [{\"sources\": \"240.0.0.0/4\", \"seed\": "
        "1,"
        " \"zipf\": false, \"hits\": 1.0, \"protocol\": 0, \"flows\": 0, \"frame_bytes\": 64,"
        " \"mixed\": false, \"rate_pps\": 0.0, \"duration_ns\": 10000000000,"
        " \"gateway_mac\": \"02:00:00:00:00:01\"}], \"timeline\": {\"slot_ns\": 1000000000,"
        " \"slots\": 61, \"latency_from\": 0, \"latency_end\": 61}}",
        0, NULL);
    if (!address_sets_load(tester->addresses, &list) || !trial_prepare(tester, trial))
        return false;
    trial_begin(tester, rte_rdtsc());
    return true;
}
