/* What fwdlab-dut does as the first and only process of a guest. It serves from a network
 * namespace of its own, and starts afresh in another when it is asked to. */
#pragma once

#include "common/serve.h"

/* Mounts, loads drivers, puts the control port on standard input and output, and greets the
 * controller. Failure ends the program, and with it the guest. */
void guest_begin(char **argv);

/* {"cmdline", "log"} of the running kernel, on any machine. */
json_t *guest_describe_boot(void);

json_t *op_renew(const struct message *request);
