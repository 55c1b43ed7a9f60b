#include "timestamps.h"

#include "common/mac.h"

bool timestamps_prepare(struct tester *tester, const json_t *description)
{
    static struct probes probes;
    const struct port *from = &tester->ports[SIDE_IN], *to = &tester->ports[SIDE_OUT];
    const char *transport = NULL, *gateway;
    tester->probes = NULL;
    if (!unpack(description, "{s?s}", "probes", &transport))
        return false;
    if (!transport)
        return true;
    if (!from->timed || !to->timed)
        return fail_unsupported("the tester's ports were not opened for hardware timestamps");
    struct ptp_route route = {.source_mac = from->identity.mac,
                              .destination_mac = to->identity.mac,
                              .source = from->identity.address,
                              .destination = to->identity.address};
    if (strcmp(transport, "udp") == 0) {
        route.family = from->identity.family;
        if (!unpack(description, "{s:[{s:s}]}", "streams", "gateway_mac", &gateway) ||
            !parse_mac(gateway, &route.destination_mac))
            return false;
    }
    if (!probes_prepare(&probes, from->timed, to->timed, &route,
                        json_get_count(description, "lead_in_ns")))
        return false;
    tester->probes = &probes;
    return true;
}
