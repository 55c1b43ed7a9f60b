/* Chooses a reader by what a file holds, never by its name. */
#pragma once

#include "file.h"
#include "input/source.h"

/* Reads to the end of `source`, whatever its format. On failure it holds
 * nothing, and the message has the place and the cause, but not the file's name. */
bool route_file_read(struct source *source, struct route_file *file);
