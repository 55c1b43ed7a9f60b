/* Makes a machine's own links the router's ports, and gives them back as they were. */
#pragma once

#include "common/json.h"

/* Moves a link from home to the router's namespace, as `new_name`, and leaves it down. */
bool port_take(const char *name, const char *new_name, unsigned mtu);
/* Undoes the journal's entries of the kind "port". */
bool port_give_back(const json_t *snapshot);
