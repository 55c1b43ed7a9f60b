/* How RSS dealt a measurement's frames to the DUT's receive queues, and so to its cores. */
#pragma once

#include "measure.h"

/* The counts so far for each port that frames enter at; empty with one core. NULL on failure. */
json_t *queue_spread_read(const struct measurement *measurement);
/* Adds `dut_queue_frames`, and a note if one queue had much more than its share. */
void queue_spread_add(struct measurement *measurement, const json_t *before, const json_t *after);

/* The busiest queue's frames, as a multiple of an even share; 1 where chance explains that. */
double queue_imbalance(const json_t *frames);
#define QUEUE_IMBALANCE_NOTED 1.25
