/* Finds the lab that a cell names, and reads its Lua file if it has one. */
#pragma once

#include "lab/lab.h"

/* `text` is a value of the key "lab". A file is read when it is first asked for, and its errors
 * name the line. The lab lasts as long as the program. */
const struct lab_kind *lab_find(const char *text, const char **argument);
