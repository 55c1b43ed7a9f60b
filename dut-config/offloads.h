/* A link's offloads, under the short names that ethtool gives them. */
#pragma once

#include <stdbool.h>

bool offload_set(const char *link, const char *name, bool on);
