/* The cabled lab whose DUT is a Linux machine behind SSH. Each router gets a new agent, which
 * takes the ports and gives them back when its connection ends, however that comes about. */
#include "boot_flags.h"
#include "common/memory.h"
#include "common/stop.h"
#include "host/progress.h"
#include "kernel/kernel.h"
#include "paths.h"
#include "reboot.h"
#include "results/store/members.h"
#include "tester.h"

#define SET_UP_NS (600 * SECOND_NS)

/* For ports that stay in the DUT's own namespace, beside the link that SSH uses. */
static bool check_shared(const struct cell *cell)
{
    struct cabled *cabled = cabled_of(cell->lab);
    if (!cell->table.folded)
        return fail("%s says namespace = false, where real prefixes could take over the route that "
                    "SSH uses; measure=lookup and addresses=real install such",
                    cabled->path);
    static const char *const unconfined[] = {"nft", "iptables", "setup", "port_names"};
    for (size_t i = 0; i < COUNT_OF(unconfined); i++)
        if (*member_text(cell->params, unconfined[i]))
            return fail("%s says namespace = false, where %s=%s %s", cabled->path, unconfined[i],
                        member_text(cell->params, unconfined[i]),
                        i < 2 ? "would filter SSH too" : "could reach the link that SSH uses");
    if (cell->qdisc)
        return fail("%s says namespace = false, where the port's own qdiscs could not be put back "
                    "after qdisc=%s",
                    cabled->path, cell->qdisc);
    if (cell->rules && !cabled->has_warned_of_rules)
        progress_notice("with namespace = false, rules=N slows the DUT's lookups until its next "
                        "reboot, also for cells with no rules");
    if (cell->path->has_flows && !cabled->has_warned_of_flows)
        progress_notice("with namespace = false, forward=%s may leave conntrack on until the DUT's "
                        "next reboot",
                        cell->path->name);
    cabled->has_warned_of_rules |= cell->rules > 0;
    cabled->has_warned_of_flows |= cell->path->has_flows;
    return true;
}

static bool check(const struct cell *cell)
{
    if (cell->cpu || cell->counts_instructions)
        return fail("%s needs an emulated CPU; use lab=vm",
                    cell->cpu ? "cpu" : "clock=instructions");
    return cabled_check(cell) && boot_flags_check(cell) &&
           (keeps_home_kernel(cell) || kernel_check(cell->kernel, cell->kernel_repo)) &&
           (cell->lab->file->own_namespace || check_shared(cell));
}

static bool fetch(const struct cell *cell)
{
    AUTO(kernel_free) struct kernel kernel = {0};
    return keeps_home_kernel(cell) || kernel_obtain(cell->kernel, cell->kernel_repo, &kernel);
}

static bool take_ports(struct lab *lab, const struct cell *cell)
{
    const struct lab_file *file = lab->kind->file;
    json_t *members = json_pack("{s:O, s:i, s:i, s:i, s:b, s:O?, s:O?}", "ports", file->dut.ports,
                                "mtu", lab_mtu(cell), "queues", (int)cell->dut_cores.count,
                                "family", lab->space.family, "namespace", file->own_namespace,
                                "setup", file->setup, "teardown", file->teardown);
    json_auto_t *result =
        agent_request(&lab->dut, (struct request){"take_ports", members, .lasts_ns = SET_UP_NS});
    const char *macs[SIDE_COUNT];
    if (!result || !unpack(result, "{s:[s, s]}", "macs", &macs[SIDE_IN], &macs[SIDE_OUT]))
        return false;
    for (enum side side = 0; side < SIDE_COUNT; side++)
        lab_learn_mac(lab, side, HOST_DUT, macs[side]);
    return true;
}

/* A restart keeps the tester, whose ports take long to open. */
static bool start(struct lab *lab, const struct cell *cell)
{
    agent_stop(&lab->dut);
    return reboot_for_cell(cabled_of(lab->kind), lab, cell) && take_ports(lab, cell);
}

static bool pin_interrupts(struct lab *lab, const struct cell *cell)
{
    struct core_wish cores = cores_among(&cell->dut_cores, &lab->kind->file->dut.cores);
    json_auto_t *pinned =
        agent_ask(&lab->dut, "pin", json_pack("{s:o}", "cpus", cores_pack(&cores)));
    json_object_update(lab->dut_facts, pinned);
    return pinned && unpack(pinned, "{s:[i]}", "cores", &lab->dut_cpu);
}

static bool await_carrier(struct lab *lab)
{
    json_auto_t *reply = agent_ask(&lab->dut, "await_carrier", NULL);
    lab->carrier_changes = json_get_count(reply, "carrier_changes");
    return reply;
}

/* The tester waits for its links, so it starts once the DUT's ends are up. */
static bool connect_tester(struct lab *lab, const struct cell *cell)
{
    json_object_set_new(lab->dut_facts, "namespace", json_boolean(lab->kind->file->own_namespace));
    return pin_interrupts(lab, cell) &&
           (!cell->sends || (cabled_start_tester(lab, cell) && await_carrier(lab)));
}

/* A driver may close and open its port for an XDP program. It then has new interrupts, and its
 * link and its neighbors have to come back. */
static bool reconnect_tester(struct lab *lab, const struct cell *cell)
{
    int64_t changes = lab->carrier_changes;
    if (!cell->sends)
        return true;
    if (!await_carrier(lab) || !pin_interrupts(lab, cell))
        return false;
    if (changes == lab->carrier_changes || tester_probe(lab))
        return true;
    bool was_dropped =
        lab->dut_is_silent; /* as the cell's settings may want; its trials will tell */
    lab->dut_is_silent = false;
    return was_dropped;
}

static bool verify(struct lab *lab)
{
    json_auto_t *moved = agent_ask(&lab->dut, "moved_irqs", NULL);
    return moved && (!json_array_size(moved) ||
                     fail("IRQ %s of the DUT was moved off its core; stop irqbalance there",
                          list_text(moved, 0)));
}

static void finish(const struct lab_kind *kind)
{
    struct cabled *cabled = cabled_of(kind);
    int signal_number = stop_set_aside();
    if (cabled->is_away && !reboot_home(cabled))
        progress_notice("the DUT may still run a kernel of this campaign, until the next run or a "
                        "reboot: %s",
                        failure_message());
    cabled->is_away = false;
    stop_take_up(signal_number);
}

const struct lab_kind cabled_managed = {
    .capabilities = CAN_CONFIGURE | CAN_FILL_TABLES | CAN_PIN,
    .start_s = 3,
    .boot_s = 2,
    .check = check,
    .fetch = fetch,
    .start = start,
    .restart = start,
    .connect = connect_tester,
    .reconnect = reconnect_tester,
    .verify = verify,
    .finish = finish,
};
