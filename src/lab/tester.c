#include "tester.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "common/memory.h"
#include "host/capture.h"
#include "model/reading.h"
#include "packet/addresses.h"

#define PROBE_TIMEOUT_NS (10 * SECOND_NS)
#define PROBE_WAIT_NS (20 * MILLISECOND_NS)
enum { PROBE_FRAME_BYTES = 78 };

void stream_set_pace(struct stream_request *stream, double rate_pps, int64_t duration_ns)
{
    stream->rate_pps = rate_pps;
    stream->duration_ns = duration_ns;
    stream->frames =
        rate_pps > 0 ? (uint64_t)MAX(1, llround(rate_pps * (double)duration_ns / 1e9)) : 0;
}

bool tester_open(struct lab *lab, json_t *cpus, json_t *ports, unsigned frame_bytes)
{
    json_decref(lab->tester_facts);
    lab->tester_facts = agent_ask(
        &lab->tester, "open",
        json_pack("{s:o, s:i, s:o}", "cpus", cpus, "frame_bytes", frame_bytes, "ports", ports));
    return lab->tester_facts;
}

json_t *tester_cpus(const struct lab *lab)
{
    json_t *cpus = json_array();
    for (size_t i = 0; i < (lab->kind->capabilities & CAN_CONFIGURE ? 1 : lab->cores.count); i++)
        json_array_append_new(cpus, json_integer(lab->cores.cpus[CORE_TESTER + i]));
    return cpus;
}

bool tester_start(struct lab *lab, struct job job, json_t *ports, unsigned frame_bytes)
{
    if (!agent_start(&lab->tester, "the tester", job)) {
        json_decref(ports);
        return false;
    }
    return tester_open(lab, tester_cpus(lab), ports, frame_bytes);
}

json_t *tester_port(const char *kind, const char *name, enum side side)
{
    return json_pack("{s:s, s:s, s:s}", "kind", kind, "name", name, "mac",
                     lab_mac(side, HOST_TESTER));
}

static bool send_list(struct agent *agent, unsigned stream, const struct table *prefixes,
                      size_t unrouted, bool sources)
{
    json_auto_t *result = agent_request(
        agent, (struct request){
                   .operation = "destinations",
                   .members = json_pack("{s:i, s:i, s:I, s:b}", "stream", stream, "family",
                                        prefixes->family, "unrouted", (json_int_t)unrouted,
                                        "sources", sources),
                   .attachment = {prefixes->prefixes, prefixes->count * sizeof(struct prefix)},
               });
    return result;
}

bool send_destinations(struct agent *agent, unsigned stream, const struct table *prefixes,
                       size_t unrouted)
{
    return send_list(agent, stream, prefixes, unrouted, false);
}

bool send_sources(struct agent *agent, unsigned stream, const struct table *prefixes)
{
    return send_list(agent, stream, prefixes, 0, true);
}

static bool ask_with_drain(struct lab *lab, struct request request, struct drain drain,
                           struct tester_report *report)
{
    drain.quiet_ns += lab->slack_ns;
    json_add_count(request.members, "quiet_ns", drain.quiet_ns);
    json_add_count(request.members, "linger_ns", drain.linger_ns);
    request.lasts_ns += drain.quiet_ns + drain.linger_ns;
    json_auto_t *reply = agent_request(&lab->tester, request);
    return reply && tester_report_decode(reply, report);
}

json_t *stream_pack_addresses(const struct stream_request *stream, int family)
{
    return address_pair_pack(stream->listed_sources ? NULL : &stream->sources, family,
                             &stream->destinations);
}

/* The way back has the tags and no tunnel. With no router, frames return as they were sent. */
static json_t *pack_links(const struct stream_request *stream, const struct lab *lab)
{
    const struct link_options *links = &stream->links;
    json_t *packed = json_pack("{s:i}", "next_hops", stream->reverse ? 1 : (int)links->next_hops);
    for (enum side end = 0; !links_are_plain(links) && end < SIDE_COUNT; end++) {
        enum side side = lab->kind->capabilities & CAN_CONFIGURE ? end : SIDE_IN;
        struct encapsulation around = encapsulation_make(
            links->vlans, stream->reverse ? TUNNEL_NONE : link_tunnel(links, side), &lab->space,
            side);
        json_object_set_new(packed, end == SIDE_IN ? "sent_in" : "expected_in",
                            encapsulation_pack(&around, lab->space.family));
    }
    return packed;
}

json_t *stream_pack(const struct stream_request *stream, const struct lab *lab)
{
    json_t *packed = stream_pack_addresses(stream, lab->space.family);
    json_object_update_new(packed, pack_links(stream, lab));
    json_object_update_new(packed,
                           json_pack("{s:b, s:b, s:b, s:b, s:b}", "replay", stream->replay,
                                     "requests", stream->requests, "same_flows", stream->same_flows,
                                     "replies", stream->replies, "forgets", stream->forgets));
    if (stream->replay_speed > 0)
        json_object_set_new(packed, "replay_speed", json_real(stream->replay_speed));
    shape_pack(&stream->shape, packed);
    json_object_update_new(
        packed,
        json_pack("{s:f, s:I, s:I, s:I, s:I, s:b, s:b, s:s}", "rate_pps", stream->rate_pps,
                  "frames", (json_int_t)stream->frames, "delay_ns", (json_int_t)stream->delay_ns,
                  "duration_ns", (json_int_t)stream->duration_ns, "group",
                  (json_int_t)stream->pattern.group, "poisson", stream->pattern.poisson, "reverse",
                  stream->reverse, "gateway_mac",
                  lab_port_mac(lab, stream->reverse ? SIDE_OUT : SIDE_IN, HOST_DUT)));
    return packed;
}

static json_t *own_addresses(const struct space *space)
{
    json_t *addresses = json_array();
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        char text[PREFIX_TEXT_BYTES];
        struct prefix own = space_host(space, side, HOST_TESTER);
        json_array_append_new(addresses, json_string(prefix_format(&own, space->family, text)));
    }
    return addresses;
}

bool tester_trial(struct lab *lab, const struct trial_request *request,
                  struct tester_report *report)
{
    json_t *streams = json_array();
    int64_t sending_ns = 0;
    for (size_t i = 0; i < request->stream_count; i++) {
        const struct stream_request *stream = &request->streams[i];
        json_array_append_new(streams, stream_pack(stream, lab));
        sending_ns += stream->delay_ns + 2 * stream->duration_ns;
        if (!(lab->kind->capabilities & CAN_KEEP_TIME)) /* a disk writes 10 MB/s or better */
            sending_ns += (int64_t)(stream->frames * stream->shape.frame_bytes * 100);
    }
    json_t *members = json_pack("{s:i, s:b, s:o}", "family", lab->space.family, "folded",
                                lab->space.folded, "streams", streams);
    json_add_count(members, "sample", request->sample);
    json_add_count(members, "lead_in_ns", request->lead_in_ns);
    json_object_set_new(members, "own_addresses", own_addresses(&lab->space));
    if (request->probes)
        json_object_set_new(members, "probes", json_string(request->probes));
    if (request->limits_loss)
        json_add_count(members, "loss_limit", (int64_t)request->loss_limit);
    const struct timeline_request *timeline = &request->timeline;
    if (timeline->slots)
        json_object_set_new(members, "timeline",
                            json_pack("{s:I, s:I, s:I, s:I}", "slot_ns",
                                      (json_int_t)timeline->slot_ns, "slots",
                                      (json_int_t)timeline->slots, "latency_from",
                                      (json_int_t)timeline->latency_from, "latency_end",
                                      (json_int_t)timeline->latency_end));
    if (request->listener)
        json_object_set_new(members, "readings",
                            json_pack("{s:I, s:b}", "period_ns", (json_int_t)READING_PERIOD_NS,
                                      "missed", request->reads_missed));
    lab->tester.listener = request->listener;
    bool done = ask_with_drain(lab, (struct request){"trial", members, .lasts_ns = sending_ns},
                               request->drain, report);
    lab->tester.listener = NULL;
    return done;
}

bool tester_save_sample(struct lab *lab, const char *path)
{
    struct attachment pcap;
    json_auto_t *result = agent_fetch(&lab->tester, (struct request){.operation = "sample"}, &pcap);
    if (!result)
        return false;
    AUTO_FREE void *data = pcap.data;
    int descriptor = capture_create(path);
    if (descriptor < 0)
        return false;
    AUTO_FCLOSE FILE *file = fdopen(descriptor, "w");
    return (file && fwrite(data, pcap.bytes, 1, file) == 1 && fflush(file) == 0) ||
           fail("cannot write %s: %m", path);
}

bool tester_drain(struct lab *lab, struct drain drain, struct tester_report *report)
{
    return ask_with_drain(lab, (struct request){.operation = "drain", .members = json_object()},
                          drain, report);
}

struct trial_request tester_probe_request(const struct lab *lab)
{
    return (struct trial_request){
        .streams = {{.shape.frame_bytes = PROBE_FRAME_BYTES,
                     .frames = 1,
                     .duration_ns = SECOND_NS,
                     .sources = space_host(&lab->space, SIDE_IN, HOST_TESTER),
                     .destinations.hits = 1,
                     /* It goes to the egress link itself, and so into no tunnel. */
                     .links = {{lab->links.vlans[0], lab->links.vlans[1]},
                               .decap = lab->links.decap}}},
        .stream_count = 1,
        .drain = {PROBE_WAIT_NS, MILLISECOND_NS},
    };
}

bool tester_probe(struct lab *lab)
{
    struct prefix far_side = space_host(&lab->space, SIDE_OUT, HOST_TESTER);
    struct table destination = {.family = lab->space.family, .prefixes = &far_side, .count = 1};
    struct trial_request probe = tester_probe_request(lab);
    if (!send_destinations(&lab->tester, 0, &destination, 0))
        return false;
    for (int64_t end_ns = now_ns() + PROBE_TIMEOUT_NS; now_ns() < end_ns;) {
        AUTO(tester_report_free) struct tester_report report = {0};
        if (!tester_trial(lab, &probe, &report))
            return false;
        if (report.streams[0].returns[0].received)
            return true;
    }
    lab->dut_is_silent = true;
    return fail_as(FAILURE_NO_LINK, "no probe frame came back through the DUT within %d s",
                   (int)(PROBE_TIMEOUT_NS / SECOND_NS));
}
