/* The order of a campaign's records, and the groups in which they are taken. The routers of a group
 * stand side by side. Every cell gets its first repeat before any gets its second, and even repeats
 * run backwards (ABBA), so that drift touches all alike. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { GROUP_CELLS_MAX = 16 }; /* so that a round of slices lasts under a second */

struct step {
    uint32_t cell, repeat; /* repeats count from 1 */
};

struct schedule {
    struct step *steps;
    size_t count;
};

/* What the order depends on, for one cell. */
struct cell_outline {
    uint32_t baseline;     /* the first cell that it may share a group with */
    unsigned boot, router; /* numbers that are equal where the cells can share one */
    /* Where routers need something that only one can have at a time, such as a cabled DUT: how many
     * come before this one's. */
    unsigned wave;
    bool excludes_baseline; /* it and its baseline are two of those */
    bool reboots_in_place;  /* its lab runs one kernel at a time */
    bool is_exact;          /* no clock times it, so drift does not touch it */
    unsigned repeats;
    double router_bytes;
    double boot_s, set_up_s, measure_s;
};

/* One of several testbeds that share a campaign. */
struct shard {
    unsigned index, count; /* the index counts from 0 */
};

/* Shards get whole repeats, so that a difference between testbeds touches all cells alike. Only
 * with more shards than repeats are a repeat's cells dealt out among several. */
bool shard_has(struct shard shard, size_t cell, unsigned repeat, unsigned repeats);

struct schedule schedule_make(const struct cell_outline *cells, size_t count, struct shard shard);
void schedule_free(struct schedule *schedule);

/* Puts any steps into running order. */
void schedule_sort(struct schedule *schedule, const struct cell_outline *cells);

struct group {
    const struct step *steps; /* all of one repeat */
    size_t count;
    bool adds_baseline; /* which is none of its steps, and is measured again beside them */
    double expected_s;
};

/* The group that starts at step `first`. Its routers fit in `memory_bytes`, unless it has one. */
struct group schedule_group(const struct schedule *schedule, size_t first,
                            const struct cell_outline *cells, double memory_bytes);

double schedule_seconds(const struct schedule *schedule, const struct cell_outline *cells,
                        double memory_bytes);
