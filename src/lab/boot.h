/* Boots a guest under KVM where that works, and under emulation elsewhere. */
#pragma once

#include "plan/cell.h"
#include "qemu.h"

/* Sets `machine->kvm`, and returns what the guest's agent says first, or NULL. */
json_t *boot_guest(struct machine *machine, struct agent *agent);

/* The boot arguments that a cell's keys add, in any lab. The caller frees them. */
char *boot_flags(const struct cell *cell);
bool boot_check_flags(const struct cell *cell);
