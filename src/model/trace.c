#include "trace.h"

#include <gsl/gsl_statistics.h>
#include <math.h>
#include <stdlib.h>

#include "common/memory.h"
#include "common/trace_format.h"

struct record {
    enum trace_kind kind;
    size_t count;
    const void *items;
    double length; /* an operation's instructions */
    double runs;   /* a block's, in the operations that were chosen */
};

struct records {
    struct record *items;
    size_t count;
};

struct contents {
    struct records blocks, operations;
};

static void contents_free(struct contents *contents)
{
    free(contents->blocks.items);
    free(contents->operations.items);
}

static void append(struct records *records, struct record record)
{
    if (!(records->count & (records->count - 1)))
        records->items = reallocate(records->items, 2 * records->count + 1, sizeof record);
    records->items[records->count++] = record;
}

static bool add_up(struct record *operation, const struct records *blocks)
{
    const struct trace_visit *visits = operation->items;
    for (size_t i = 0; i < operation->count; i++) {
        if (visits[i].block >= blocks->count)
            return false;
        operation->length += (double)blocks->items[visits[i].block].count * visits[i].times;
    }
    return true;
}

static bool parse(const struct attachment *trace, struct contents *contents)
{
    const struct trace_header *words = trace->data;
    for (size_t at = 0, end = trace->bytes / sizeof *words; at < end; at += 1 + words[at].count) {
        struct record record = {words[at].kind, words[at].count, .items = words + at + 1};
        if (words[at].kind > TRACE_HARNESS || record.count >= end - at ||
            (record.kind != TRACE_BLOCK && !add_up(&record, &contents->blocks)))
            return fail("QEMU's trace is damaged at byte %zu", at * sizeof *words);
        append(record.kind == TRACE_BLOCK ? &contents->blocks : &contents->operations, record);
    }
    return true;
}

static double median_length(const struct records *operations, enum trace_kind kind)
{
    AUTO_FREE double *lengths = allocate(operations->count, sizeof *lengths);
    size_t count = 0;
    for (size_t i = 0; i < operations->count; i++)
        if (operations->items[i].kind == kind)
            lengths[count++] = operations->items[i].length;
    return count ? gsl_stats_select(lengths, 1, count, count / 2) : NAN;
}

/* Adds `sign` times the average of the operations that are nearest to `length`. */
static bool add_nearest(struct contents *contents, enum trace_kind kind, double length, int sign)
{
    const struct record *first = contents->operations.items;
    double nearest = INFINITY, count = 0;
    for (size_t i = 0; i < contents->operations.count; i++) {
        if (first[i].kind == kind && fabs(first[i].length - length) < fabs(nearest - length)) {
            nearest = first[i].length;
            count = 0;
        }
        count += first[i].kind == kind && first[i].length == nearest;
    }
    for (size_t i = 0; i < contents->operations.count; i++) {
        const struct trace_visit *visits = first[i].items;
        bool is_chosen = first[i].kind == kind && first[i].length == nearest;
        for (size_t j = 0; is_chosen && j < first[i].count; j++)
            contents->blocks.items[visits[j].block].runs += sign / count * visits[j].times;
    }
    return count > 0;
}

static void list_instructions(const struct records *blocks, struct trace_profile *profile)
{
    size_t most = 0;
    for (size_t i = 0; i < blocks->count; i++)
        most += blocks->items[i].count;
    profile->addresses = allocate(most, sizeof *profile->addresses);
    profile->runs = allocate(most, sizeof *profile->runs);
    for (size_t i = 0; i < blocks->count; i++) {
        const struct record *block = &blocks->items[i];
        for (size_t j = 0; block->runs != 0 && j < block->count; j++) {
            profile->addresses[profile->count] = ((const uint64_t *)block->items)[j];
            profile->runs[profile->count++] = block->runs;
        }
    }
}

bool trace_read(const struct attachment *trace, double length, struct trace_profile *profile)
{
    AUTO(contents_free) struct contents contents = {0};
    *profile = (struct trace_profile){0};
    if (!parse(trace, &contents))
        return false;
    double harness = median_length(&contents.operations, TRACE_HARNESS);
    if (!add_nearest(&contents, TRACE_HARNESS, harness, -1) ||
        !add_nearest(&contents, TRACE_WORK, harness + length, 1))
        return fail_unsupported("QEMU saw no operation to profile; lookups need the kernel's BPF "
                                "JIT, with net.core.bpf_jit_harden=0");
    list_instructions(&contents.blocks, profile);
    return true;
}

void trace_profile_free(struct trace_profile *profile)
{
    free(profile->addresses);
    free(profile->runs);
}
