#include "huge_pages.h"

#include <stdlib.h>
#include <unistd.h>

#include "common/file.h"
#include "common/memory.h"
#include "loan.h"

#define NODES "/sys/devices/system/node"
#define POOL "hugepages/hugepages-2048kB"
enum { PAGE_MEGABYTES = 2 };

static char *pool_folder(int node)
{
    return access(NODES, F_OK) == 0 ? format_text(NODES "/node%d/" POOL, node)
                                    : format_text("/sys/kernel/mm/" POOL);
}

static long count(const char *pool, const char *which)
{
    AUTO_FREE char *text = file_read_text("%s/%s_hugepages", pool, which);
    return text ? atol(text) : 0;
}

static bool resize(const char *pool, long pages)
{
    AUTO_FREE char *text = format_text("%ld", pages);
    return file_write_text(text, "%s/nr_hugepages", pool);
}

/* Reading the size counts surplus pages, such as another generator's; setting it makes them stay.
 */
bool huge_pages_borrow(int node, size_t megabytes)
{
    AUTO_FREE char *pool = pool_folder(node);
    long needed = (long)(megabytes + PAGE_MEGABYTES - 1) / PAGE_MEGABYTES;
    long total = count(pool, "nr"), lacking = needed - count(pool, "free");
    if (lacking <= 0)
        return true;
    json_int_t lasting = total - count(pool, "surplus");
    if (!loan_record("pages", json_pack("{s:s, s:I}", "pool", pool, "pages", lasting)) ||
        !resize(pool, total + lacking))
        return fail_context("cannot reserve huge pages");
    long found = count(pool, "free");
    return found >= needed ||
           fail(
               "NUMA node %d has room for only %ld of the %ld huge pages needed; free some memory, "
               "or reserve them at boot with hugepagesz=2M hugepages=N",
               node, found, needed);
}

bool huge_pages_give_back(const json_t *state)
{
    const char *pool;
    json_int_t pages;
    return unpack(state, "{s:s, s:I}", "pool", &pool, "pages", &pages) && resize(pool, (long)pages);
}
