/* The reader of each format. */
#pragma once

#include "file.h"
#include "input.h"

bool lines_read(struct input *input, struct route_file *file);
