/* An unreachable route for the lab's range, where the router shares the machine's own namespace:
 * no frame of the lab may find the management route. */
#pragma once

#include "common/json.h"

bool unreachable_add(int family);
/* Undoes the journal's entries of the kind "unreachable". */
bool unreachable_remove(const json_t *family);
