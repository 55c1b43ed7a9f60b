/* Route files by name, each read once. */
#pragma once

#include "read/file.h"

/* The result lasts until the program ends. Any thread may ask. */
const struct route_file *route_file_get(const char *name);
