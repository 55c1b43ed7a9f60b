/* Prints campaigns for people and for programs. */
#pragma once

#include <stdbool.h>

#include "grid.h"

/* Reads the folders as one campaign and prints a row for each cell. */
bool show_folders(const char *const *folders, size_t count, enum output_format format, FILE *out);
