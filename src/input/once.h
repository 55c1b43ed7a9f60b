/* What is made from an input file is made once, and kept until the program ends. So a pipe can
 * serve many records, and a file that changes in mid-campaign changes nothing. */
#pragma once

#include "common/fail.h"

/* The first call with a key gives `make`'s result, and later ones the same result or failure. Any
 * thread may call it, and so may `make`. */
const void *once(void *(*make)(const void *context), const void *context, const char *key_format,
                 ...) PRINTF_LIKE(3);
