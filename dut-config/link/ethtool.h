/* A link's driver settings, under the names that the ethtool program gives them. */
#pragma once

#include "common/serve.h"

/* `name` is such as "feature.gro" or "ring.rx"; on and off are 1 and 0. It reads the value back. */
bool ethtool_set(const char *link, const char *name, unsigned value);
/* False also where the driver has no such feature. `name` is the kernel's. */
bool ethtool_feature_is_on(const char *link, const char *name);

/* Puts back what ethtool_set() changed, since a link keeps it when it leaves the namespace. */
void ethtool_restore(void);

json_t *op_ethtool(const struct message *request);
