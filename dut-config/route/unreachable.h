/* An unreachable route for the lab's range, where the router shares the machine's own namespace:
 * no frame of the lab may find the management route. */
#pragma once

#include "common/serve.h"

bool unreachable_add(int family);
bool unreachable_remove(void);
