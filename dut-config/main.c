/* fwdlab-dut: the agent that configures a router and reads its counters. Whatever a request sets,
 * it reads back before it reports success. */
#include <string.h>
#include <unistd.h>

#include "boot/cabled.h"
#include "boot/guest.h"
#include "boot/kexec.h"
#include "common/journal.h"
#include "common/memory.h"
#include "link/devices.h"
#include "link/guest_ports.h"
#include "link/links.h"
#include "link/names.h"
#include "link/napi.h"
#include "link/ports.h"
#include "link/qdisc.h"
#include "link/queues.h"
#include "link/sysctls.h"
#include "observe/observe.h"
#include "path/clsact.h"
#include "path/conntrack.h"
#include "path/flower.h"
#include "path/forwarder.h"
#include "path/nft.h"
#include "path/offload.h"
#include "path/setup.h"
#include "path/tc_redirect.h"
#include "path/user_program.h"
#include "path/xdp.h"
#include "route/churn.h"
#include "route/fib.h"
#include "route/lookup.h"
#include "route/lwtunnel.h"
#include "route/routes.h"
#include "route/rules.h"
#include "route/unreachable.h"

int main(int argc, char **argv)
{
    static const struct operation operations[] = {
        {"pair", op_pair},
        {"link", op_link},
        {"unlink", op_unlink},
        {"vlan", op_vlan},
        {"tunnel", op_tunnel},
        {"decapsulate", op_decapsulate},
        {"napi_thread", op_napi_thread},
        {"routes", op_routes},
        {"own", op_own},
        {"rules", op_rules},
        {"fib", op_fib},
        {"sysctl", op_sysctl},
        {"nft", op_nft},
        {"conntrack_flush", op_conntrack_flush},
        {"qdisc", op_qdisc},
        {"iptables", op_iptables},
        {"setup", op_setup},
        {"rename", op_rename},
        {"other_ports", op_other_ports},
        {"counters", op_counters},
        {"ethtool", op_ethtool},
        {"xdp", op_xdp},
        {"xdp_map", op_xdp_map},
        {"tc_redirect", op_tc_redirect},
        {"flower", op_flower},
        {"forwarder", op_forwarder},
        {"forwarder_state", op_forwarder_state},
        {"offloads", op_offloads},
        {"profile", op_profile},
        {"profile_end", op_profile_end},
        {"symbols", op_symbols},
        {"watch", op_watch},
        {"watch_end", op_watch_end},
        {"churn", op_churn},
        {"churn_end", op_churn_end},
        {"describe", op_describe},
        {"destinations", op_destinations},
        {"lookup", op_lookup},
        {"renew", op_renew},
        {"adopt", op_adopt},
        {"stub", op_stub},
        {"await_carrier", op_await_carrier},
        {"neighbor", op_neighbor},
        {"inject", op_inject},
        {"claim", op_claim},
        {"take_ports", op_take_ports},
        {"pin", op_pin},
        {"moved_irqs", op_moved_irqs},
        {"queue_frames", op_queue_frames},
        {"has_modules", op_has_modules},
        {"add_modules", op_add_modules},
        {"remove_modules", op_remove_modules},
        {"kexec", op_kexec},
    };
    /* Each runs at home. What is only in a namespace of the router's own needs no entry. */
    static const struct undo undos[] = {
        {"teardown", cabled_tear_down, .once = true},
        {"unreachable", unreachable_remove, false},
        {"port", port_give_back, false},
        {"writes", journal_undo_writes, false},
        {"rules", rules_remove, false},
        {"clsact", clsact_remove, false},
        {"nft", nft_remove, false},
    };
    journal_init("fwdlab-dut", undos, COUNT_OF(undos));
    if (argc && strcmp(argv[0], "/init") == 0 && getpid() == 1)
        guest_begin(argv);
    if (argc > 1 && strcmp(argv[1], "--greet") == 0)
        cabled_greet();
    serve(operations, COUNT_OF(operations));
    lookup_release();
    devices_remove();
    xdp_release();
    bool clean = cabled_end();
    kexec_start();
    return clean ? 0 : 1;
}
