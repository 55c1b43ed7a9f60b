/* The netns lab: a tester and a kernel router in two sealed namespaces, joined by two veth pairs.
 *
 * A plain veth would forward inside the sender's own system call and could never be overloaded.
 * With GRO on at the DUT's ingress and TSO off at its peer, frames go through a ring to a NAPI
 * thread, which has a core of its own. */
#include <fnmatch.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/memory.h"
#include "common/sysctl.h"
#include "router.h"
#include "seal.h"
#include "tester.h"

enum { FRAME_BYTES_MAX = 3400 }; /* an AF_XDP frame and its headers share one page */

/* Settings under net. that some kernels let a namespace write, though they hold for the host. */
static const char *const shared_sysctls[] = {
    "net.core.[rw]mem_*",
    "net.ipv?.neigh.default.*",
    "net.ipv4.tcp_allowed_congestion_control",
    "net.ipv4.vs.*",
    "net.netfilter.nf_conntrack_buckets",
    "net.netfilter.nf_conntrack_expect_max",
    "net.netfilter.nf_conntrack_max",
    "net.netfilter.nf_hooks_lwtunnel",
    "net.netfilter.nf_log_all_netns",
    "net.nf_conntrack_max",
};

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
    json_object_foreach(settings, name, value) {
        bool shared = strncmp(name, "net.", strlen("net.")) != 0;
        for (size_t i = 0; i < COUNT_OF(shared_sysctls); i++)
            shared |= fnmatch(shared_sysctls[i], name, 0) == 0;
        if (shared)
            return refuse_shared(name);
    }
    return true;
}

/* A setting that the host can write and the namespace could not is the host's. */
static bool explain_refusal(json_t *settings)
{
    const char *name;
    json_t *value;
    json_object_foreach(settings, name, value) {
        AUTO_FREE char *path = sysctl_path(name);
        AUTO_FREE char *mention = format_text("sysctl %s", name);
        struct stat status;
        if (failure_is_unsupported() && strstr(failure_message(), mention) &&
            stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_mode & S_IWUSR)
            return refuse_shared(name);
    }
    return false;
}

static bool join_side(struct lab *lab, enum side side, int mtu)
{
    return agent_tell(&lab->dut, "pair",
                      json_pack("{s:s, s:s, s:s, s:i, s:i}", "name", side_name(side), "mac",
                                lab_mac(side, HOST_DUT), "peer_mac", lab_mac(side, HOST_TESTER),
                                "mtu", mtu, "peer_pid", lab->far_ends.process.pid)) &&
           agent_tell(&lab->far_ends, "link",
                      json_pack("{s:s, s:{s:b, s:b}}", "name", side_name(side), "offloads", "tso",
                                false, "gso", false));
}

static bool start(struct lab *lab, const struct cell *cell)
{
    lab->dut_cpu = lab->cores.cpus[CORE_DUT];
    return seal_start_agent(&lab->far_ends, "the tester's namespace") &&
           seal_start_agent(&lab->dut, "the DUT's agent") &&
           seal_own_lab_range(&lab->far_ends, cell->table.family) &&
           join_side(lab, SIDE_IN, lab_mtu(cell)) && join_side(lab, SIDE_OUT, lab_mtu(cell));
}

static bool give_dut_its_core(struct lab *lab, enum side side)
{
    if (!agent_tell(&lab->dut, "link",
                    json_pack("{s:s, s:{s:b}}", "name", side_name(side), "offloads", "gro", true)))
        return false;
    json_auto_t *result =
        agent_ask(&lab->dut, "napi_thread",
                  json_pack("{s:s, s:i}", "name", side_name(side), "cpu", lab->dut_cpu));
    lab->napi_threads[side] = (int)json_get_count(result, "thread");
    return result;
}

static bool connect_tester(struct lab *lab, const struct cell *cell)
{
    if (!cell->sends)
        return true;
    return give_dut_its_core(lab, SIDE_IN) &&
           (!cell->both_ways || give_dut_its_core(lab, SIDE_OUT)) &&
           tester_start(lab, seal_join(&lab->far_ends),
                        json_pack("[o, o]", tester_port("interface", "in", SIDE_IN),
                                  tester_port("interface", "out", SIDE_OUT)),
                        (unsigned)lab_mtu(cell) + 18);
}

/* Only the kernel knows which settings it takes, so they are tried in a namespace made for that. */
static bool check(const struct cell *cell)
{
    if (cell->sends && cores_available() < CORE_ROLES)
        return fail("lab=netns needs two CPUs, one for the tester and one for the router");
    json_auto_t *settings = cell_group(cell, "sysctl");
    if (!check_sysctl_names(settings))
        return false;
    if (geteuid() != 0 || (!cell->nft && !json_object_size(settings)))
        return true;
    struct lab lab = {.kind = &lab_netns, .dut_facts = json_object()};
    bool accepted =
        start(&lab, cell) && (router_apply_settings(&lab, cell) || explain_refusal(settings));
    lab_free(&lab);
    return accepted;
}

const struct lab_kind lab_netns = {
    .name = "netns",
    .capabilities = CAN_RECEIVE | CAN_CONFIGURE | CAN_KEEP_TIME,
    .frame_bytes_max = FRAME_BYTES_MAX,
    .needs_root = true,
    .start_s = 0.4,
    .check = check,
    .start = start,
    .connect = connect_tester,
};
