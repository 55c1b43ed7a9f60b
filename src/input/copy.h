/* The user's files as they were when they were first asked for. See once.h. */
#pragma once

#include <stdint.h>

#include "common/channel.h"

/* A file of up to FILE_BYTES_MAX, which may be gzipped. */
const struct attachment *input_bytes(const char *path);

/* input_bytes() as text: without a byte order mark, carriage returns or blanks at its end. The
 * caller frees it. */
char *input_text(const char *path);
