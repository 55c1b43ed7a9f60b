#include "dut_counters.h"

#include <math.h>
#include <stdlib.h>

#include "common/memory.h"

enum behavior {
    COUNT,      /* it rises, and may wrap at 2³² */
    LAZY_COUNT, /* the same, but it is reported only once there is something to count */
    LEVEL,
};

struct field {
    const char *name;
    size_t offset;
    enum behavior behavior;
};

/* clang-format off */
#define LINK(member, behavior) {#member, offsetof(struct link_counters, member), behavior}
#define FIELD(member, behavior) {#member, offsetof(struct dut_counters, member), behavior}
#define IP(name, member) {"ip." name, offsetof(struct dut_counters, ip.member), COUNT}
/* clang-format on */

static const struct field link_fields[] = {
    LINK(rx_packets, COUNT),       LINK(tx_packets, COUNT),    LINK(rx_dropped, COUNT),
    LINK(tx_dropped, COUNT),       LINK(rx_missed, COUNT),     LINK(qdisc_drops, COUNT),
    LINK(qdisc_overlimits, COUNT), LINK(qdisc_backlog, LEVEL), LINK(ingress_qdisc_drops, COUNT),
};

/* Where two names lead to one member, a kernel has one of them. */
static const struct field fields[] = {
    IP("InReceives", in_receives),
    IP("InDelivers", in_delivers),
    IP("ForwDatagrams", forwarded),
    IP("OutForwDatagrams", forwarded),
    IP("OutRequests", out_requests),
    IP("OutTransmits", out_transmits),
    IP("InHdrErrors", in_hdr_errors),
    IP("InTruncatedPkts", in_truncated),
    IP("InNoRoutes", in_no_routes),
    IP("InAddrErrors", in_addr_errors),
    IP("InDiscards", in_discards),
    IP("OutDiscards", out_discards),
    IP("FragFails", frag_fails),
    IP("IPReversePathFilter", reverse_path_filter),
    FIELD(conntrack.entries, LEVEL),
    FIELD(conntrack.limit, LEVEL),
    FIELD(conntrack.drop, LAZY_COUNT),
    FIELD(conntrack.early_drop, LAZY_COUNT),
    FIELD(neighbor.entries, LEVEL),
    FIELD(neighbor.limit, LEVEL),
    FIELD(neighbor.unresolved, LEVEL),
    FIELD(neighbor.table_fulls, COUNT),
    FIELD(neighbor.res_failed, COUNT),
    FIELD(neighbor.unresolved_discards, COUNT),
    FIELD(route_cache.entries, LEVEL),
    FIELD(route_cache.limit, LEVEL),
    FIELD(route_cache.in_hit, COUNT),
    FIELD(route_cache.in_slow_tot, COUNT),
    FIELD(route_cache.in_no_route, COUNT),
    FIELD(route_cache.gc_total, COUNT),
    FIELD(route_cache.gc_ignored, COUNT),
    FIELD(route_cache.gc_dst_overflow, COUNT),
    FIELD(cpu.cycles, COUNT),
    FIELD(cpu.instructions, COUNT),
    FIELD(cpu.cache_misses, COUNT),
    {"path.carried", offsetof(struct dut_counters, path_carried), COUNT},
};

static double *member_of(const void *counters, const struct field *field)
{
    return (double *)((const char *)counters + field->offset);
}

static void decode(const json_t *reply, const struct field *table, size_t count, void *counters)
{
    for (const struct field *field = table; field < table + count; field++)
        *member_of(counters, field) = NAN;
    for (const struct field *field = table; field < table + count; field++)
        *member_of(counters, field) =
            fmax(*member_of(counters, field), json_get_number(reply, field->name));
}

struct dut_counters dut_counters_decode(const json_t *reply)
{
    struct dut_counters counters = {.busy_ns = json_get_number(reply, "cpu.busy_ns")};
    decode(reply, fields, COUNT_OF(fields), &counters);
    for (size_t port = 0; port < LAB_PORTS_MAX; port++)
        decode(json_array_get(json_object_get(reply, "links"), port), link_fields,
               COUNT_OF(link_fields), &counters.links[port]);
    return counters;
}

static void subtract(const struct field *table, size_t count, const void *before, const void *after,
                     void *moved)
{
    for (const struct field *field = table; field < table + count; field++) {
        double start = *member_of(before, field);
        double move =
            *member_of(after, field) - (field->behavior == LAZY_COUNT ? fmax(0, start) : start);
        if (field->behavior != LEVEL)
            *member_of(moved, field) = move < 0 ? move + 0x1p32 : move;
    }
}

struct dut_counters dut_counters_moved(const struct dut_counters *before,
                                       const struct dut_counters *after)
{
    struct dut_counters moved = *after;
    moved.busy_ns = after->busy_ns < before->busy_ns ? 0 : after->busy_ns - before->busy_ns;
    subtract(fields, COUNT_OF(fields), before, after, &moved);
    for (size_t port = 0; port < LAB_PORTS_MAX; port++)
        subtract(link_fields, COUNT_OF(link_fields), &before->links[port], &after->links[port],
                 &moved.links[port]);
    return moved;
}

struct route_cache_counters route_cache_moved(struct route_cache_counters before,
                                              struct route_cache_counters after)
{
    return dut_counters_moved(&(struct dut_counters){.route_cache = before},
                              &(struct dut_counters){.route_cache = after})
        .route_cache;
}

static struct health_sample decode_sample(const json_t *reply, size_t core_count)
{
    struct dut_counters tables = dut_counters_decode(reply);
    struct health_sample sample = {
        .t_ns = json_get_number(reply, "t_ns"),
        .delay_ns = json_get_number(reply, "delay_ns"),
        .memory_bytes = json_get_number(reply, "memory_bytes"),
        .conntrack = tables.conntrack,
        .neighbor = tables.neighbor,
        .route_cache = tables.route_cache,
        .cores = allocate(core_count, sizeof *sample.cores),
    };
    for (size_t i = 0; i < core_count; i++) {
        const json_t *core = json_array_get(json_object_get(reply, "cores"), i);
        sample.cores[i] = (struct core_times){json_get_number(core, "idle_ns"),
                                              json_get_number(core, "softirq_ns")};
    }
    return sample;
}

struct health_samples health_samples_decode(const json_t *reply)
{
    const json_t *samples = json_object_get(reply, "samples");
    struct health_samples health = {
        .samples = allocate(json_array_size(samples), sizeof *health.samples),
        .count = json_array_size(samples),
        .core_count = json_array_size(json_object_get(json_array_get(samples, 0), "cores")),
        .kernel_messages = json_incref(json_object_get(reply, "kernel_messages")),
    };
    for (size_t i = 0; i < health.count; i++)
        health.samples[i] = decode_sample(json_array_get(samples, i), health.core_count);
    return health;
}

void health_samples_free(struct health_samples *health)
{
    for (size_t i = 0; i < health->count; i++)
        free(health->samples[i].cores);
    free(health->samples);
    json_decref(health->kernel_messages);
    *health = (struct health_samples){0};
}
