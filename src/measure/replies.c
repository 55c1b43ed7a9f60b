#include "replies.h"

#include <sys/param.h>

#include "common/memory.h"
#include "host/progress.h"

/* Each pass is tried while the one before has lost frames, and if it is over in time. */
static const double opening_rates_pps[] = {1e6, 200e3, 50e3, 12e3};
#define OPENING_S_MAX 5.0
#define OPENING_S_MIN 0.002
#define OPENING_DRAIN_NS (20 * MILLISECOND_NS)

struct stream_request stream_following(const struct stream_request *requests,
                                       enum protocol protocol, bool back, int family)
{
    struct stream_request stream = *requests;
    stream.shape.protocol = (int)protocol;
    stream.shape.frame_bytes = MAX(stream.shape.frame_bytes, shape_least_bytes(protocol, family));
    stream.requests = false;
    stream.same_flows = true;
    stream.reverse = stream.replies = back;
    return stream;
}

static bool open_flows(struct lab *lab, struct stream_request stream)
{
    const double flows = (double)stream.shape.flows;
    stream.pattern = (struct pattern){.group = 1};
    progress_activity("opening %.0f flows", flows);
    for (size_t i = 0; i < COUNT_OF(opening_rates_pps); i++, stream.forgets = false) {
        double seconds = MAX(flows / opening_rates_pps[i], OPENING_S_MIN);
        if (i && seconds > OPENING_S_MAX)
            break;
        stream_set_pace(&stream, flows / seconds, (int64_t)(seconds * 1e9));
        stream.frames = stream.shape.flows;
        AUTO(tester_report_free) struct tester_report report = {0};
        if (!tester_trial(lab,
                          &(struct trial_request){{stream}, 1, .drain.quiet_ns = OPENING_DRAIN_NS},
                          &report))
            return false;
        if ((uint64_t)report.streams[0].returns[0].received == stream.shape.flows)
            break;
    }
    return true;
}

bool replies_prepare(struct lab *lab, struct stream_request *requests,
                     struct stream_request *replies)
{
    bool is_echo = requests->shape.protocol == PROTOCOL_ICMP;
    requests->requests = true;
    *replies = stream_following(requests, is_echo ? PROTOCOL_ICMP_REPLY : PROTOCOL_UDP, true,
                                lab->space.family);
    if (requests->forgets && lab->kind->capabilities & CAN_RECEIVE && !open_flows(lab, *requests))
        return false;
    requests->forgets = false;
    return true;
}
