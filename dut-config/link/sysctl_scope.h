/* Keeps a cabled DUT's sysctls off its other links, such as the one for management. */
#pragma once

#include "common/json.h"

/* Rewrites the settings so that they apply to the router's ports alone, or refuses them. */
bool sysctl_confine(json_t *settings);
