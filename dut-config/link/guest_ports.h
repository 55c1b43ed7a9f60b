/* Gives a guest's router its ports: the guest's own NICs, or veth pairs that lead nowhere. */
#pragma once

#include "common/serve.h"

#define FAR_END "-far"
#define IDLE_LINK "idle"

json_t *op_adopt(const struct message *request);
json_t *op_stub(const struct message *request);
/* Removes the one that has the routes. The kernel would do it when the namespace ends, but in its
 * own time, beside the next trial. */
bool stubs_remove(void);
