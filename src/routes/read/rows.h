/* Reads the rows of a list, once its columns are known. */
#pragma once

#include "columns.h"
#include "file.h"

bool row_read(const struct columns *columns, const char *row, struct route_file *file);
