/* Gives each of the DUT's cores one queue of each port, and that queue's interrupts. */
#pragma once

#include "common/serve.h"

bool queues_set(const char *link, unsigned count);
json_t *op_pin(const struct message *request);
json_t *op_moved_irqs(const struct message *request);
bool pins_restore(void);
