/* What the text and the JSON of `ip route` have in common. */
#pragma once

#include "file.h"

/* Sets the destination, and what the type says. "default" has no family of its own. */
bool iproute_set_destination(struct route *route, struct word type, struct word destination,
                             bool looks_ipv6);
