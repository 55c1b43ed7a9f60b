/* What a DUT's kernel counts. Every member is NaN where that kernel, or the lab, does not have it:
 * an absent counter is no evidence that nothing happened. */
#pragma once

#include "tester_report.h"

struct link_counters {
    double rx_packets, tx_packets, rx_dropped, tx_dropped, rx_missed;
    double qdisc_drops, qdisc_overlimits; /* of the root qdisc */
    double qdisc_backlog;                 /* a level, in frames */
    double ingress_qdisc_drops;           /* by the filters of ingress or clsact */
};

/* Named as in /proc/net/snmp and /proc/net/snmp6. */
struct ip_counters {
    double in_receives, in_delivers, forwarded, out_requests, out_transmits;
    double in_hdr_errors, in_truncated, in_no_routes, in_addr_errors, in_discards, out_discards;
    double frag_fails, reverse_path_filter;
};

struct conntrack_counters {
    double entries, limit; /* levels */
    double drop, early_drop;
};

struct neighbor_counters {
    double entries, limit, unresolved; /* levels; the last counts INCOMPLETE and FAILED entries */
    double table_fulls, res_failed, unresolved_discards;
};

/* IPv4's, before Linux 3.6. Named as in /proc/net/stat/rt_cache. */
struct route_cache_counters {
    double entries, limit; /* levels */
    double in_hit, in_slow_tot, in_no_route, gc_total, gc_ignored, gc_dst_overflow;
};

/* By the CPU's own counters, where it forwards. */
struct cpu_events {
    double cycles, instructions, cache_misses;
};

struct dut_counters {
    struct link_counters links[LAB_PORTS_MAX];
    struct ip_counters ip;
    struct conntrack_counters conntrack;
    struct neighbor_counters neighbor;
    struct route_cache_counters route_cache;
    struct cpu_events cpu;
    double path_carried; /* by our XDP programs or tc rules */
    double busy_ns;
};

/* With a NULL reply, all are absent. */
struct dut_counters dut_counters_decode(const json_t *reply);
/* How far each count has moved. Levels are those of `after`. */
struct dut_counters dut_counters_moved(const struct dut_counters *before,
                                       const struct dut_counters *after);

/* The same for one table. */
struct route_cache_counters route_cache_moved(struct route_cache_counters before,
                                              struct route_cache_counters after);

/* The DUT at one moment of a flood. */
struct health_sample {
    double t_ns;
    double delay_ns; /* the latest wake of the userland thread since the sample before */
    double memory_bytes;
    struct conntrack_counters conntrack;
    struct neighbor_counters neighbor;
    struct route_cache_counters route_cache;
    struct core_times {
        double idle_ns, softirq_ns;
    } * cores;
};

/* Empty when all zeros. */
struct health_samples {
    struct health_sample *samples;
    size_t count, core_count;
    json_t *kernel_messages;
};

struct health_samples health_samples_decode(const json_t *reply);
void health_samples_free(struct health_samples *health);
