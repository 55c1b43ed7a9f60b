/* The standard descriptors, which the caller may have closed, or aimed at something that fails. */
#pragma once

#include <stdbool.h>

/* Call it first. Closed ones become /dev/null, so that no file of ours takes their place. Once the
 * reader of standard output has gone, a stop is requested, as by SIGPIPE. */
void output_open(void);

/* Flushes standard output. Fails with the cause of the first write that failed, other than a
 * closed pipe. */
bool output_close(void);
