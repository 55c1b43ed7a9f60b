/* The user's own commands for the router. */
#pragma once

#include "common/serve.h"

/* A script is attached, from "file". It stops at the first command that fails. */
json_t *op_setup(const struct message *request);

/* The output of iptables-save for "family" is attached, or nothing. The result has the "ruleset"
 * that the kernel then has, with "counters" or without. */
json_t *op_iptables(const struct message *request);
