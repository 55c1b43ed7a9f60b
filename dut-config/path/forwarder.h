/* A program that forwards in user space, on the router's core. */
#pragma once

#include "common/serve.h"

/* Starts the attached shell script on "cpu", with "variables" in its environment and below the
 * NAPI "threads" in priority. It ends with the
 * agent, and so do its children. */
json_t *op_forwarder(const struct message *request);

/* Fails, with what it printed, if it has ended. It stands still if "paused" is true. */
json_t *op_forwarder_state(const struct message *request);

/* Adds its threads' run time to "cpu.busy_ns", and its full sockets to "rx_missed". Fails if it has
 * ended; does nothing without one. */
bool forwarder_count(json_t *counters);
