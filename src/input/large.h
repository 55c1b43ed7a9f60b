/* A file that is too large to be copied, with any compression. It is opened once and read as often
 * as needed, so it may be a pipe or vanish; a change between two readings is an error. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* Gives `use` the unpacked bytes, which another thread reads meanwhile. `use` closes the stream,
 * and reads to its end unless it fails. A long reading reports its progress. */
bool input_read_large(const char *path, bool (*use)(FILE *stream, void *context), void *context);

/* Of the unpacked bytes, once they have been read. */
bool input_large_digest(const char *path, uint64_t *digest);
