#include "timestamps.h"

#include "common/memory.h"
#include "model/lab_file.h"
#include "tester.h"

#define TRIAL_NS (100 * MILLISECOND_NS)
enum { TRIAL_RATE_PPS = 100, ROUNDS = 5, ENOUGH_RETURNED = 5 };

/* Adds to the counts in `sum`. */
static bool try_probes(struct lab *lab, const char *transport, int round, struct probe_report *sum)
{
    struct trial_request request = tester_probe_request(lab);
    AUTO(tester_report_free) struct tester_report report = {0};
    stream_set_pace(&request.streams[0], TRIAL_RATE_PPS, TRIAL_NS << round);
    request.probes = transport;
    if (!tester_trial(lab, &request, &report))
        return false;
    probe_report_add(sum, &report.probes);
    return true;
}

static bool is_hopeless(const struct probe_report *found)
{
    return found->returned >= ENOUGH_RETURNED && (!found->stamped || !found->departed);
}

static bool explain(const struct lab *lab, const struct probe_report *udp,
                    const struct probe_report *ethernet)
{
    const json_t *ports = lab->kind->file->tester.ports;
    const char *from = list_text(ports, SIDE_IN), *to = list_text(ports, SIDE_OUT);
    if (!udp->departed && !ethernet->departed)
        return fail_unsupported(
            "port %s timed no probe that it sent%s", from,
            port_is_pci(from)
                ? "; DPDK's igb, ixgbe and i40e do only if built with RTE_LIBRTE_IEEE1588, which "
                  "Debian's are not, so name the ports by their interfaces"
                : "");
    if (!udp->returned)
        return fail_unsupported("no timestamp probe came back; the DUT must forward UDP port 319");
    if (udp->stamped || ethernet->stamped)
        return fail_unsupported("the clocks of ports %s and %s give no latency that can be true",
                                from, to);
    return fail_unsupported("port %s does not time PTP over UDP, and %s", to,
                            ethernet->returned ? "nor over Ethernet"
                                               : "the DUT does not pass PTP over Ethernet");
}

/* UDP comes first, since it takes the load's way through a router. The tester still has the
 * destination of the lab's first frame. */
bool timestamps_choose(struct lab *lab, const struct cell *cell)
{
    static const char *const transports[] = {"udp", "ethernet"};
    lab->probes = NULL;
    if (!cell->hardware_timestamps || !cell->sends)
        return true;
    if (!lab->kind->file)
        return fail_unsupported("timestamps=hardware needs a lab file's NICs, and lab=%s has none",
                                lab->kind->name);
    if (!links_are_plain(&cell->links))
        return fail_unsupported("timestamp probes carry no tags, enter no tunnel, and have one "
                                "next hop; use timestamps=software");
    AUTO_FREE struct probe_report *found = allocate(COUNT_OF(transports), sizeof *found);
    for (size_t i = 0; i < COUNT_OF(transports); i++)
        for (int round = 0; round < ROUNDS && !is_hopeless(&found[i]); round++) {
            if (!try_probes(lab, transports[i], round, &found[i]))
                return false;
            if (!found[i].timed)
                continue;
            lab->probes = transports[i];
            json_object_set_new(lab->tester_facts, "probes", json_string(lab->probes));
            return true;
        }
    return explain(lab, &found[0], &found[1]);
}
