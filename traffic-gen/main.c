/* fwdlab-gen: the agent that sends frames and accounts for those that return. */
#include <rte_version.h>

#include "common/memory.h"
#include "common/serve.h"
#include "eal.h"
#include "trial.h"

static struct tester tester;

static json_t *open_ports(const struct message *request)
{
    int cpu, frame_bytes;
    json_t *ports;
    if (!unpack(request->body, "{s:i, s:i, s:o}", "cpu", &cpu, "frame_bytes", &frame_bytes, "ports",
                &ports) ||
        !eal_start(cpu))
        return NULL;
    for (size_t i = 0; i < json_array_size(ports) && i < SIDE_COUNT; i++) {
        if (!port_open(&tester.ports[i], json_array_get(ports, i), (unsigned)frame_bytes))
            return NULL;
        tester.port_count++;
    }
    return json_pack("{s:s, s:s, s:i}", "dpdk", rte_version(), "port",
                     tester.port_count ? tester.ports[0].kind->name : "none", "cpu", cpu);
}

static json_t *load_destinations(const struct message *request)
{
    unsigned stream;
    if (!unpack(request->body, "{s:i}", "stream", &stream))
        return NULL;
    if (stream >= STREAMS_MAX)
        return result_of(fail("there is no stream %u", stream));
    return result_of(prefix_set_unpack(request, &tester.streams[stream].destinations));
}

static json_t *drain(const struct message *request)
{
    trial_drain(&tester, json_get_count(request->body, "quiet_ns"),
                json_get_count(request->body, "linger_ns"));
    return trial_report(&tester);
}

static json_t *drain_more(const struct message *request)
{
    return tester.stream_count ? drain(request) : result_of(fail("no trial has run"));
}

static json_t *run_trial(const struct message *request)
{
    json_int_t loss_limit = -1;
    if (!unpack(request->body, "{s?I}", "loss_limit", &loss_limit) ||
        !trial_prepare(&tester, request->body) || !trial_send(&tester, (uint64_t)loss_limit))
        return NULL;
    return drain(request);
}

int main(void)
{
    static const struct operation operations[] = {
        {"open", open_ports},
        {"destinations", load_destinations},
        {"trial", run_trial},
        {"drain", drain_more},
    };
    serve(operations, COUNT_OF(operations));
    for (size_t i = 0; i < tester.port_count; i++)
        port_close(&tester.ports[i]);
    for (size_t i = 0; i < STREAMS_MAX; i++)
        stream_free(&tester.streams[i]);
    eal_stop();
    return 0;
}
