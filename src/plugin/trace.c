/* A plugin for QEMU. For each operation that the guest marks, it writes which blocks of
 * instructions ran, and how often. Its one argument is "fd=N", a file that fwdlab may empty between
 * requests. The guest has one CPU, so nothing is locked. */
#include <err.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/marks.h"
#include "common/trace_format.h"
#include "qemu_api.h"

enum { MOVE_BYTES_MIN = 5, MOVE_BYTES_MAX = 7 }; /* with a 32-bit constant at its end */
enum { PAGE_BYTES = 4096, INSTRUCTION_BYTES_MAX = 15 };

/* Never freed: QEMU does not say when it drops one. */
struct block {
    struct block *next; /* of those that have run in this operation */
    struct trace_visit visit;
    uint32_t written_in; /* the `edition` that has its addresses */
    uint32_t count;
    uint64_t addresses[];
};

static struct {
    FILE *file;
    uint32_t edition, blocks_written; /* the first goes up when the file is found empty */
    enum trace_kind kind;
    bool in_operation;
    struct block *visited;
} trace = {.edition = 1, .kind = TRACE_WORK};

static int api_version;
int qemu_plugin_version = 1;

__attribute__((constructor)) static void choose_version(void)
{
    if (qemu_plugin_scoreboard_new)
        qemu_plugin_version = 2;
}

static void on_block(unsigned cpu, void *context)
{
    (void)cpu;
    struct block *block = context;
    if (trace.in_operation && !block->visit.times++) {
        block->next = trace.visited;
        trace.visited = block;
    }
}

static void write_header(enum trace_kind kind, uint32_t count)
{
    fwrite(&(struct trace_header){kind, count}, sizeof(struct trace_header), 1, trace.file);
}

static void write_operation(void)
{
    if (lseek(fileno(trace.file), 0, SEEK_END) == 0) {
        trace.edition++;
        trace.blocks_written = 0;
    }
    uint32_t count = 0;
    for (struct block *block = trace.visited; block; block = block->next, count++) {
        if (block->written_in == trace.edition)
            continue;
        block->written_in = trace.edition;
        block->visit.block = trace.blocks_written++;
        write_header(TRACE_BLOCK, block->count);
        fwrite(block->addresses, sizeof *block->addresses, block->count, trace.file);
    }
    write_header(trace.kind, count);
    for (; trace.visited; trace.visited = trace.visited->next) {
        fwrite(&trace.visited->visit, sizeof trace.visited->visit, 1, trace.file);
        trace.visited->visit.times = 0;
    }
    if (fflush(trace.file) != 0)
        err(EXIT_FAILURE, "cannot write the trace");
}

static void on_mark(unsigned cpu, void *context)
{
    (void)cpu;
    enum mark mark = *(const enum mark *)context;
    if (mark == MARK_END && trace.in_operation)
        write_operation();
    if (mark == MARK_WORK || mark == MARK_HARNESS)
        trace.kind = mark == MARK_WORK ? TRACE_WORK : TRACE_HARNESS;
    trace.in_operation = mark == MARK_BEGIN;
}

static void watch_for_mark(struct qemu_instruction *instruction)
{
    static enum mark marks[] = {MARK_WORK, MARK_HARNESS, MARK_BEGIN, MARK_END};
    size_t length = qemu_plugin_insn_size(instruction);
    if (length < MOVE_BYTES_MIN || length > MOVE_BYTES_MAX)
        return;
    uint8_t copy[MOVE_BYTES_MAX];
    const uint8_t *own = qemu_plugin_insn_data(instruction, copy, length);
    const uint8_t *bytes = api_version < FIRST_VERSION_TO_COPY ? own : copy;
    uint32_t constant;
    memcpy(&constant, bytes + length - sizeof constant, sizeof constant);
    if (constant >= MARK_WORK && constant <= MARK_END)
        qemu_plugin_register_vcpu_insn_exec_cb(instruction, on_mark, NO_REGISTERS,
                                               &marks[constant - MARK_WORK]);
}

static struct block *make_block(const struct qemu_block *translated, size_t from, size_t end)
{
    struct block *block = calloc(1, sizeof *block + (end - from) * sizeof *block->addresses);
    if (!block)
        err(EXIT_FAILURE, "cannot trace a block");
    for (size_t i = from; i < end; i++) {
        struct qemu_instruction *instruction = qemu_plugin_tb_get_insn(translated, i);
        block->addresses[block->count++] = qemu_plugin_insn_vaddr(instruction);
        watch_for_mark(instruction);
    }
    return block;
}

/* QEMU leaves an instruction that crosses into another page to the next block, but 7.2 still lists
 * it in this one. So a last one that may do that counts only when it is seen to run. */
static void on_translation(uint64_t plugin, struct qemu_block *translated)
{
    (void)plugin;
    size_t count = qemu_plugin_tb_n_insns(translated);
    if (!count)
        return;
    struct qemu_instruction *last = qemu_plugin_tb_get_insn(translated, count - 1);
    if (count > 1 &&
        qemu_plugin_insn_vaddr(last) % PAGE_BYTES > PAGE_BYTES - INSTRUCTION_BYTES_MAX) {
        qemu_plugin_register_vcpu_insn_exec_cb(last, on_block, NO_REGISTERS,
                                               make_block(translated, count - 1, count));
        count--;
    }
    qemu_plugin_register_vcpu_tb_exec_cb(translated, on_block, NO_REGISTERS,
                                         make_block(translated, 0, count));
}

int qemu_plugin_install(uint64_t plugin, const struct qemu_info *info, int argc, char **argv)
{
    if (argc != 1 || strncmp(argv[0], "fd=", strlen("fd=")) != 0)
        return -1;
    trace.file = fdopen(atoi(argv[0] + strlen("fd=")), "a");
    if (!trace.file)
        return -1;
    api_version = info->version;
    qemu_plugin_register_vcpu_tb_trans_cb(plugin, on_translation);
    return 0;
}
