#include "huge_pages.h"

#include <limits.h>
#include <numa.h>
#include <numaif.h>
#include <stdlib.h>

#include "common/file.h"
#include "common/journal.h"
#include "common/memory.h"

#define POOL "hugepages/hugepages-2048kB/"
#define WHOLE_POOL "/sys/kernel/mm/" POOL
enum { PAGE_MEGABYTES = 2, ALL_NODES = -1, NODE_BITS = 1024 };

static long count(int node, const char *which)
{
    AUTO_FREE char *text =
        node == ALL_NODES || numa_available() < 0
            ? file_read_text(WHOLE_POOL "%s_hugepages", which)
            : file_read_text("/sys/devices/system/node/node%d/" POOL "%s_hugepages", node, which);
    return text ? atol(text) : 0;
}

static long count_lasting(int node)
{
    return count(node, "nr") - count(node, "surplus");
}

/* A node has a file of its own for this, but some kernels, such as 6.1, add the other nodes'
 * surplus to what is written there. So the whole pool is resized, under a policy that names the
 * node. */
static bool resize(int node, long lasting)
{
    AUTO_FREE char *text =
        format_text("%ld", count_lasting(ALL_NODES) - count_lasting(node) + lasting);
    int policy;
    unsigned long nodes[NODE_BITS / LONG_WIDTH];
    if (numa_available() < 0)
        return file_write_text(text, WHOLE_POOL "nr_hugepages");
    if (get_mempolicy(&policy, nodes, NODE_BITS, NULL, 0) < 0)
        return fail("cannot read the memory policy: %m");
    numa_set_preferred(node);
    bool resized = numa_preferred() == node
                       ? file_write_text(text, WHOLE_POOL "nr_hugepages_mempolicy")
                       : fail("this process may use no memory of NUMA node %d", node);
    set_mempolicy(policy, nodes, NODE_BITS);
    return resized;
}

/* The kernel grows a pool by making its surplus pages last, such as another generator's, and only
 * then adds new ones. */
bool huge_pages_reserve(int node, size_t megabytes)
{
    long needed = (long)(megabytes + PAGE_MEGABYTES - 1) / PAGE_MEGABYTES;
    long lacking = needed - count(node, "free");
    if (lacking <= 0)
        return true;
    if (!journal_record("pages", json_pack("{s:i, s:I}", "node", node, "pages",
                                           (json_int_t)count_lasting(node))) ||
        !resize(node, count(node, "nr") + lacking))
        return fail_context("cannot reserve huge pages");
    long found = count(node, "free");
    return found >= needed ||
           fail(
               "NUMA node %d has room for only %ld of the %ld huge pages needed; free some memory, "
               "or reserve them at boot with hugepagesz=2M hugepages=N",
               node, found, needed);
}

bool huge_pages_restore(const json_t *state)
{
    int node;
    json_int_t pages;
    return unpack(state, "{s:i, s:I}", "node", &node, "pages", &pages) &&
           (count_lasting(node) == pages || resize(node, (long)pages));
}
