/* Gives a guest's router its ports: the guest's own NICs, or veth pairs that lead nowhere. */
#pragma once

#include "common/serve.h"

#define FAR_END "-far"
#define IDLE_LINK "idle"

json_t *op_adopt(const struct message *request);
json_t *op_stub(const struct message *request);
bool guest_ports_give_back(void);
