/* Reads a lab file: the Lua description of a tester and the DUT that it is cabled to. */
#pragma once

#include "lab/lab.h"

/* Reads each file once; its lab lasts as long as the program. Errors name the file and the line. */
const struct lab_kind *lab_read(const char *path);
