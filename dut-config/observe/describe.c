/* What a record says about the DUT. */
#include <stdlib.h>

#include "common/file.h"
#include "common/machine.h"
#include "common/memory.h"
#include "link/namespace.h"
#include "noise.h"
#include "observe.h"
#include "tables.h"

json_t *op_describe(const struct message *request)
{
    (void)request;
    json_t *description = machine_describe();
    /* Conntrack can be loaded and idle; it costs nothing until it tracks this namespace. */
    AUTO_FREE char *tracked = file_read_text("/proc/sys/net/netfilter/nf_conntrack_count");
    json_object_set_new(description, "conntrack", json_boolean(tracked && atol(tracked) > 0));
    if (tables_have_route_cache())
        json_object_set_new(description, "route_cache", json_true());
    if (namespace_dut() == DUT_CABLED)
        json_object_update_new(description, noise_describe());
    return description;
}
