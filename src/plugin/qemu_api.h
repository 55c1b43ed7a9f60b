/* As much of QEMU's interface for TCG plugins as we call. Debian ships no header for it. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define EXPORTED __attribute__((visibility("default")))

enum { NO_REGISTERS = 0 }; /* a callback reads none of the guest's */
enum { FIRST_VERSION_TO_COPY = 3 };

struct qemu_block;
struct qemu_instruction;
struct qemu_info {
    const char *target;
    int oldest_version, version;
};

typedef void qemu_on_run(unsigned cpu, void *context);
typedef void qemu_on_translation(uint64_t plugin, struct qemu_block *block);

void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t plugin, qemu_on_translation *callback);
void qemu_plugin_register_vcpu_tb_exec_cb(struct qemu_block *block, qemu_on_run *callback,
                                          int registers, void *context);
void qemu_plugin_register_vcpu_insn_exec_cb(struct qemu_instruction *instruction,
                                            qemu_on_run *callback, int registers, void *context);
size_t qemu_plugin_tb_n_insns(const struct qemu_block *block);
struct qemu_instruction *qemu_plugin_tb_get_insn(const struct qemu_block *block, size_t index);
uint64_t qemu_plugin_insn_vaddr(const struct qemu_instruction *instruction);
size_t qemu_plugin_insn_size(const struct qemu_instruction *instruction);
/* Before FIRST_VERSION_TO_COPY it takes only the instruction, and returns its bytes. */
const void *qemu_plugin_insn_data(const struct qemu_instruction *instruction, void *copy,
                                  size_t bytes);
/* Came with version 2, the oldest that such a QEMU takes. */
void *qemu_plugin_scoreboard_new(size_t bytes) __attribute__((weak));

/* What QEMU looks for in a plugin. */
extern EXPORTED int qemu_plugin_version;
EXPORTED int qemu_plugin_install(uint64_t plugin, const struct qemu_info *info, int argc,
                                 char **argv);
