#include "fib.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/file.h"
#include "common/memory.h"

/* The number after the first `label`, or NaN. */
static double number_after(const char *text, const char *label)
{
    const char *found = text ? strstr(text, label) : NULL;
    return found ? strtod(found + strlen(label), NULL) : NAN;
}

static json_t *describe_ipv4(void)
{
    AUTO_FREE char *text = file_read_text("/proc/net/fib_triestat");
    if (!text)
        return NULL;
    const char *table = strstr(text, "Main:");
    return json_pack("{s:o, s:o, s:o, s:o}", "routes",
                     json_rounded(number_after(table, "Prefixes:")), "depth_avg",
                     json_measured(number_after(table, "Aver depth:")), "depth_max",
                     json_rounded(number_after(table, "Max depth:")), "bytes",
                     json_rounded(1024 * number_after(table, "Total size:")));
}

/* NaN where the kernel does not show its slab caches. */
static double object_bytes(const char *cache)
{
    AUTO_FREE char *text = file_read_text("/sys/kernel/slab/%s/object_size", cache);
    return text ? strtod(text, NULL) : NAN;
}

static json_t *describe_ipv6(void)
{
    AUTO_FREE char *text = file_read_text("/proc/net/rt6_stats");
    if (!text)
        return NULL;
    char *next = text;
    double fields[4]; /* nodes, nodes with routes, routes ever allocated, routes */
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        fields[i] = (double)strtoul(next, &next, 16);
    double node_bytes = object_bytes("fib6_node");
    if (isnan(node_bytes))
        node_bytes = object_bytes("fib6_nodes"); /* its name before Linux 6.9 */
    return json_pack("{s:o, s:o, s:o}", "routes", json_rounded(fields[3]), "nodes",
                     json_rounded(fields[0]), "bytes", json_rounded(fields[0] * node_bytes));
}

json_t *op_fib(const struct message *request)
{
    return json_get_count(request->body, "family") == 4 ? describe_ipv4() : describe_ipv6();
}
