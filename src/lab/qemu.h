/* Starts a guest whose /init is fwdlab-dut, as an agent: QEMU's standard input and output are a
 * virtio serial port. */
#pragma once

#include "kernel/kernel.h"
#include "lab.h"

struct machine {
    const struct kernel *kernel;
    const char *flags; /* boot arguments beyond our own */
    const char *cpu;   /* NULL for all that the accelerator offers */
    bool kvm;
    bool counts_instructions;
    const char *sockets; /* a folder with a vhost-user socket for each side; NULL for no NICs */
    const struct agent *namespace; /* the isolated one that QEMU joins */
    int host_cpu;                  /* to pin QEMU to, or -1 */
    int trace;                     /* a file for the plugin of src/plugin to write to, or 0 */
    int console;                   /* a file for what the guest prints */
};

/* Whether QEMU is there and knows the CPU model, which may be NULL. */
bool qemu_check(const char *cpu);

/* Returns once QEMU runs. It ends with us, however we end. */
bool qemu_start(const struct machine *machine, struct agent *agent);
