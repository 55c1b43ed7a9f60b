/* Route files by name, so that each is parsed once. It is not thread-safe. */
#pragma once

#include "read/file.h"

/* The file, valid until the next call. A pipe is kept for good, since it can be read only once.
 * Other files are let go when they add up, and refused if they then come back changed. */
const struct route_file *route_file_get(const char *name);
