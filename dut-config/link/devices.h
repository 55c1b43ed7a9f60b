/* VLAN and tunnel devices on top of the router's ports. */
#pragma once

#include "common/serve.h"

json_t *op_vlan(const struct message *request);
json_t *op_tunnel(const struct message *request);

/* A namespace that ends would remove them too, but only after its ports are in use again. */
void devices_remove(void);
