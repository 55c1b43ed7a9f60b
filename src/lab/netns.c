/* The netns lab: a tester and a kernel router in two isolated namespaces, joined by two veth pairs.
 *
 * A plain veth would forward inside the sender's own system call and could never be overloaded.
 * With GRO on at the DUT's ingress and TSO off at its peer, frames go through a ring to a NAPI
 * thread, which has a core of its own. */
#include <sys/stat.h>

#include "common/memory.h"
#include "common/sysctl.h"
#include "config.h"
#include "host/put_off.h"
#include "lifecycle.h"
#include "namespace.h"
#include "paths.h"
#include "qdisc.h"
#include "rights.h"
#include "router.h"
#include "tester.h"

static bool refuse_shared(const char *name)
{
    return fail("sysctl.%s belongs to the whole host, and lab=netns changes nothing outside its "
                "namespaces; use lab=vm",
                name);
}

static bool check_sysctl_names(json_t *settings)
{
    const char *name;
    json_t *value;
    json_object_foreach(settings, name, value)
        if (sysctl_is_host_wide(name))
            return refuse_shared(name);
    return true;
}

/* A setting that the host can write and the namespace could not is the host's. */
static bool explain_refusal(struct lab *lab, json_t *settings)
{
    const char *name;
    json_t *value;
    json_object_foreach(settings, name, value) {
        AUTO_FREE char *path = sysctl_path(name);
        struct stat status;
        if (failure_is_unsupported() && stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
            status.st_mode & S_IWUSR &&
            !agent_tell(&lab->dut, "sysctl", json_pack("{s:{s:O}}", "settings", name, value)) &&
            failure_is_unsupported())
            return refuse_shared(name);
    }
    return false;
}

static bool set_features(struct agent *agent, const char *link, json_t *settings)
{
    return agent_tell(agent, "ethtool",
                      json_pack("{s:s, s:o}", "name", link, "settings", settings));
}

static bool join(struct lab *lab, const char *link, enum side side, int mtu)
{
    return agent_tell(&lab->dut, "pair",
                      json_pack("{s:s, s:s, s:s, s:i, s:i}", "name", link, "mac",
                                lab_mac(side, HOST_DUT), "peer_mac", lab_mac(side, HOST_TESTER),
                                "mtu", mtu, "peer_pid", lab->far_ends.process.pid)) &&
           set_features(&lab->far_ends, link,
                        json_pack("{s:i, s:i}", "feature.tso", 0, "feature.gso", 0)) &&
           /* TCP segments that GRO has merged would otherwise leave with half a checksum. */
           set_features(&lab->dut, link, json_pack("{s:i}", "feature.tx", 0)) &&
           agent_tell(&lab->far_ends, "link", json_pack("{s:s}", "name", link));
}

/* Further egress ports have no address, and are kept silent. */
static bool join_egress(struct lab *lab, unsigned index, int mtu)
{
    AUTO_FREE char *link = egress_name(index),
                   *silence = format_text("net.ipv6.conf.%s.disable_ipv6", link);
    return join(lab, link, SIDE_OUT, mtu) &&
           (!index ||
            (agent_tell(&lab->dut, "sysctl",
                        json_pack("{s:{}, s:{s:s}}", "settings", "optional", silence, "1")) &&
             agent_tell(&lab->dut, "link", json_pack("{s:s}", "name", link))));
}

static bool start(struct lab *lab, const struct cell *cell)
{
    lab->dut_cpu = lab->cores.cpus[CORE_DUT];
    bool started = namespace_start_agent(&lab->far_ends, "the tester's namespace") &&
                   namespace_start_agent(&lab->dut, "the DUT's agent") &&
                   namespace_own_lab_range(&lab->far_ends, cell->table.family) &&
                   join(lab, "in", SIDE_IN, lab_mtu(cell));
    for (unsigned i = 0; started && i < cell->egress; i++)
        started = join_egress(lab, i, lab_mtu(cell));
    return started;
}

static bool give_dut_its_core(struct lab *lab, enum side side)
{
    if (!set_features(&lab->dut, side_name(side), json_pack("{s:i}", "feature.gro", 1)))
        return false;
    json_t *members = json_pack("{s:s}", "name", side_name(side));
    if (rights_allow_pinning())
        json_add_count(members, "cpu", lab->dut_cpu);
    else
        json_object_set_new(lab->dut_facts, "pinned", json_false());
    json_auto_t *result = agent_ask(&lab->dut, "napi_thread", members);
    lab->napi_threads[side] = (int)json_get_count(result, "thread");
    return result;
}

static json_t *tester_ports(const struct cell *cell)
{
    json_t *ports = json_pack("[o]", tester_port("interface", "in", SIDE_IN));
    for (unsigned i = 0; i < cell->egress; i++) {
        AUTO_FREE char *link = egress_name(i);
        json_array_append_new(ports, tester_port("interface", link, SIDE_OUT));
    }
    return ports;
}

static bool connect_tester(struct lab *lab, const struct cell *cell)
{
    if (!cell->sends)
        return true;
    return give_dut_its_core(lab, SIDE_IN) &&
           (!cell->both_ways || give_dut_its_core(lab, SIDE_OUT)) &&
           tester_start(lab, namespace_join(&lab->far_ends), tester_ports(cell),
                        lab_frame_bytes(cell));
}

static bool check_ethtool_names(json_t *settings)
{
    const char *name;
    json_t *value;
    json_object_foreach(settings, name, value)
        if (strncmp(name, "channel.", strlen("channel.")) == 0 ||
            strcmp(name, "feature.gro") == 0 || strcmp(name, "feature.rx-gro") == 0)
            return fail(
                "ethtool.%s would undo what gives lab=netns's router a core of its own; use lab=vm",
                name);
    return true;
}

/* A setting that the driver lacks makes a cell skipped, and only a mistyped one is bad usage. */
static bool try_ethtool(struct lab *lab, const struct cell *cell)
{
    return router_apply_ethtool(lab, cell) ||
           (failure_code() != FAILURE_NO_SUCH_NAME && failure_code() != FAILURE_BAD_USAGE);
}

/* Only the kernel knows which settings it takes, so they are tried in a namespace made for that. */
static bool check(const struct cell *cell)
{
    if (cell->sends && cores_available() < CORE_ROLES)
        return fail("lab=netns needs two CPUs, one for the tester and one for the router");
    json_auto_t *settings = cell_group(cell, "sysctl"), *ethtool = cell_group(cell, "ethtool");
    if (!check_sysctl_names(settings) || !check_ethtool_names(ethtool))
        return false;
    if (!cell->nft && !cell->qdisc && !cell->iptables && !cell->sysctl_file &&
        !json_object_size(settings) && !json_object_size(ethtool))
        return true;
    if (cell->setup)
        return put_off(
            "the router's settings and rules, which may need what its setup script makes");
    if (!launcher_is_root())
        return put_off("whether the kernel takes the router's settings and rules, which takes "
                       "root; 'sudo fwdlab run --dry-run' tries them");
    struct lab lab = {.kind = &lab_netns, .dut_facts = json_object()};
    bool accepted = start(&lab, cell) && config_name_ports(&lab, cell) && try_ethtool(&lab, cell) &&
                    (router_apply_settings(&lab, cell) || explain_refusal(&lab, settings)) &&
                    (qdisc_apply(&lab, cell) || failure_is_unsupported());
    lab_free(&lab);
    return accepted;
}

const struct lab_kind lab_netns = {
    .name = "netns",
    .capabilities = CAN_RECEIVE | CAN_CONFIGURE | CAN_KEEP_TIME | CAN_FAN_OUT,
    .frame_bytes_max = AF_XDP_FRAME_BYTES_MAX,
    .needs_root = true,
    .start_s = 0.2,
    .check = check,
    .start = start,
    .connect = connect_tester,
};
