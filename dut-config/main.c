/* fwdlab-dut: the agent that configures a router and reads its counters. */
#include <string.h>
#include <unistd.h>

#include "boot/borrow.h"
#include "boot/guest.h"
#include "common/memory.h"
#include "link/ethtool.h"
#include "operations.h"
#include "path/paths.h"

int main(int argc, char **argv)
{
    static const struct operation operations[] = {
        {"pair", op_pair},
        {"link", op_link},
        {"unlink", op_unlink},
        {"napi_thread", op_napi_thread},
        {"routes", op_routes},
        {"own", op_own},
        {"rules", op_rules},
        {"fib", op_fib},
        {"sysctl", op_sysctl},
        {"nft", op_nft},
        {"counters", op_counters},
        {"ethtool", op_ethtool},
        {"xdp", op_xdp},
        {"flower", op_flower},
        {"offloads", op_offloads},
        {"profile", op_profile},
        {"profile_end", op_profile_end},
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
        {"borrow", op_borrow},
        {"pin", op_pin},
        {"moved_irqs", op_moved_irqs},
        {"has_modules", op_has_modules},
        {"add_modules", op_add_modules},
        {"remove_modules", op_remove_modules},
        {"kexec", op_kexec},
    };
    if (argc && strcmp(argv[0], "/init") == 0 && getpid() == 1)
        guest_begin(argv);
    if (argc > 1 && strcmp(argv[1], "--greet") == 0)
        borrow_greet();
    serve(operations, COUNT_OF(operations));
    lookup_release();
    xdp_release();
    bool clean = borrow_end();
    ethtool_restore();
    kexec_start();
    return clean ? 0 : 1;
}
