/* Gives each of the DUT's cores one queue of each port, and that queue's interrupts. */
#pragma once

#include "common/serve.h"

/* Notes the affinities of its IRQs in the journal. A driver may reset them with its queues. */
bool irqs_record(const char *link);
bool queues_set(const char *link, unsigned count);
json_t *op_pin(const struct message *request);
json_t *op_moved_irqs(const struct message *request);
json_t *op_queue_frames(const struct message *request);
