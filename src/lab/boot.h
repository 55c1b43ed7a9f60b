/* Boots a guest under KVM where that works, and under emulation elsewhere. */
#pragma once

#include "qemu.h"

/* Sets `machine->kvm`, and returns what the guest's agent says first, or NULL. */
json_t *boot_guest(struct machine *machine, struct agent *agent);
