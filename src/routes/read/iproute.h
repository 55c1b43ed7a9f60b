/* The lines that `ip route` prints, for either family and any table. */
#pragma once

#include "words.h"

bool iproute_recognize(const char *line);
bool iproute_read_line(const char *line, struct route_file *file);
