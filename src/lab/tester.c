#include "tester.h"

#include "common/addresses.h"
#include "common/memory.h"
#include "shipped.h"

#define PROBE_TIMEOUT_NS (10 * SECOND_NS)
#define PROBE_WAIT_NS (20 * MILLISECOND_NS)
enum { PROBE_FRAME_BYTES = 78 };

bool tester_start(struct lab *lab, struct launch launch, json_t *ports, unsigned frame_bytes)
{
    json_auto_t *members = json_pack("{s:i, s:i, s:o}", "cpu", lab->cores.cpus[CORE_TESTER],
                                     "frame_bytes", frame_bytes, "ports", ports);
    AUTO_FREE char *program = shipped_path("traffic-gen/fwdlab-gen");
    launch.argv = (const char *[]){program, NULL};
    if (!agent_start(&lab->tester, "the tester", launch))
        return false;
    lab->tester_facts = agent_ask(&lab->tester, "open", json_incref(members));
    return lab->tester_facts;
}

json_t *tester_port(const char *kind, const char *name, enum side side)
{
    return json_pack("{s:s, s:s, s:s}", "kind", kind, "name", name, "mac",
                     lab_mac(side, HOST_TESTER));
}

bool send_destinations(struct agent *agent, const struct table *prefixes, size_t unrouted)
{
    json_auto_t *result = agent_request(
        agent, (struct request){
                   .operation = "destinations",
                   .members = json_pack("{s:i, s:i, s:I}", "stream", 0, "family", prefixes->family,
                                        "unrouted", (json_int_t)unrouted),
                   .attachment = {prefixes->prefixes, prefixes->count * sizeof(struct prefix)},
               });
    return result;
}

static json_t *ask_with_drain(struct lab *lab, const char *operation, json_t *members,
                              int64_t sending_ns, struct drain drain)
{
    drain.quiet_ns += lab->slack_ns;
    json_add_count(members, "quiet_ns", drain.quiet_ns);
    json_add_count(members, "linger_ns", drain.linger_ns);
    return agent_request(
        &lab->tester, (struct request){operation, members,
                                       .lasts_ns = sending_ns + drain.quiet_ns + drain.linger_ns});
}

static json_t *pack_stream(const struct stream_request *stream, int family)
{
    json_t *packed = address_pair_pack(&stream->sources, family, &stream->destinations);
    json_add_count(packed, "frame_bytes", (int64_t)stream->frame_bytes);
    json_add_count(packed, "duration_ns", stream->duration_ns);
    json_object_set_new(packed, "rate_pps", json_real(stream->rate_pps));
    if (stream->frames)
        json_add_count(packed, "frames", (int64_t)stream->frames);
    return packed;
}

json_t *tester_trial(struct lab *lab, const struct stream_request *stream, uint64_t loss_limit,
                     struct drain drain)
{
    json_t *members =
        json_pack("{s:i, s:b, s:s, s:I, s:[o]}", "family", lab->space.family, "folded",
                  lab->space.folded, "gateway_mac", lab_mac(SIDE_IN, HOST_DUT), "loss_limit",
                  (json_int_t)loss_limit, "streams", pack_stream(stream, lab->space.family));
    /* A file is written at the disk's pace, taken here to be 10 MB/s or better. */
    int64_t writing_ns = lab->kind->capabilities & CAN_KEEP_TIME
                             ? 0
                             : (int64_t)(stream->frames * stream->frame_bytes * 100);
    return ask_with_drain(lab, "trial", members, 2 * stream->duration_ns + writing_ns, drain);
}

json_t *tester_drain(struct lab *lab, struct drain drain)
{
    return ask_with_drain(lab, "drain", json_object(), 0, drain);
}

bool tester_probe(struct lab *lab)
{
    struct prefix far_side = space_host(&lab->space, SIDE_OUT, HOST_TESTER);
    struct table destination = {.family = lab->space.family, .prefixes = &far_side, .count = 1};
    struct stream_request probe = {.frame_bytes = PROBE_FRAME_BYTES,
                                   .frames = 1,
                                   .duration_ns = SECOND_NS,
                                   .sources = space_host(&lab->space, SIDE_IN, HOST_TESTER),
                                   .destinations.hits = 1};
    if (!send_destinations(&lab->tester, &destination, 0))
        return false;
    for (int64_t end_ns = now_ns() + PROBE_TIMEOUT_NS; now_ns() < end_ns;) {
        json_auto_t *report =
            tester_trial(lab, &probe, UINT64_MAX, (struct drain){PROBE_WAIT_NS, MILLISECOND_NS});
        if (!report)
            return false;
        if (json_get_count(json_array_get(json_object_get(report, "streams"), 0), "received"))
            return true;
    }
    lab->dut_is_silent = true;
    return fail("no probe frame came back through the DUT within %d s",
                (int)(PROBE_TIMEOUT_NS / SECOND_NS));
}
