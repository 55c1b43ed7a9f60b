/* Compares packets of any kind, such as a capture's, apart from what a router may rewrite. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Clears the addresses, the ports and the rest that is rewritable, and replaces the transport's
 * checksum by what a correct rewrite leaves the same. The frame's IP packet ends at `end`. */
void rewrite_cancel(uint8_t *frame, size_t end, int family);
