/* fwdlab-dut: the agent that configures a router and reads its counters. */
#include "common/memory.h"
#include "operations.h"

int main(void)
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
        {"describe", op_describe},
        {"destinations", op_destinations},
        {"lookup", op_lookup},
    };
    serve(operations, COUNT_OF(operations));
    lookup_release();
    return 0;
}
