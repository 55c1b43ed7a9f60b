/* What fwdlab-dut does as the first and only process of a guest. It serves from a network
 * namespace of its own, and starts afresh in another when it is asked to. */
#pragma once

#include "common/json.h"

/* Mounts, loads drivers, puts the control port on standard input and output, and greets the
 * controller. Failure ends the program, and with it the guest. */
void guest_begin(char **argv);

/* For the few modules that the kernel does not ask for itself. Outside a guest it does nothing. */
void guest_load_module(const char *name);

/* {"cmdline", "log"} of the running kernel, on any machine. */
json_t *guest_describe_boot(void);

/* On a borrowed machine: takes this thread's network namespace as the first one, so that all below
 * works as in a guest, and leaves it for a new one if `fresh`. */
bool guest_keep_first_namespace(bool fresh);

/* The guest's first network namespace, or -1 outside a guest. */
int guest_first_namespace(void);

/* Moves this thread to that namespace, or back. Outside a guest nothing is ever entered. */
bool guest_enter_first_namespace(void);
void guest_leave_first_namespace(void);
