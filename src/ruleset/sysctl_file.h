/* Reads a sysctl.conf. */
#pragma once

#include "common/json.h"

/* A list of {"name", "value", "line", "other_port"}, in the file's order, or NULL. A setting of one
 * of the two `ports` is named with "in" or "out". One for "default" or "*" holds for both too, as
 * it would for ports that appear after boot. */
json_t *sysctl_file_parse(const char *path, const char *text, const char *const ports[2]);
