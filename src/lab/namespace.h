/* Starts agents in network namespaces that have no name and no link to the host. Such a namespace
 * ends with its last process, however that ends. */
#pragma once

#include "agent.h"

/* Starts fwdlab-dut in a new namespace. */
bool namespace_start_agent(struct agent *agent, const char *role);

/* A job in the namespace of a running agent. */
struct job namespace_join(const struct agent *owner);

/* Makes the family's lab range local to the agent's namespace, and keeps its later links silent. */
bool namespace_own_lab_range(struct agent *agent, int family);
