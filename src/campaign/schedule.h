/* The order of a campaign's records. Cells that share a costly set-up run together. Among those,
 * every cell gets its first repeat before any gets its second, so that drift touches all alike. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct step {
    uint32_t cell, repeat; /* repeats count from 1 */
    float expected_s;
};

struct schedule {
    struct step *steps;
    size_t count;
};

/* What the order depends on, for one cell. */
struct cell_outline {
    unsigned boot, router; /* numbers that are equal where the cells can share one */
    bool costly;           /* its table takes long to install */
    bool always_restarts;
    unsigned repeats;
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
double schedule_seconds(const struct schedule *schedule);
