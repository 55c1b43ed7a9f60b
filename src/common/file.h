/* Whole small files, such as those of /proc and /sys. */
#pragma once

#include <stdint.h>

#include "channel.h"
#include "fail.h"

enum { FILE_BYTES_MAX = 64 << 20 };

/* The content, less white space at its end. The caller frees it. NULL leaves errno set. */
char *file_read_text(const char *path_format, ...) PRINTF_LIKE(1);
char *descriptor_read_text(int descriptor);

/* Writes to a file that exists, in one call. Failure leaves errno set. */
bool file_write_text(const char *text, const char *path_format, ...) PRINTF_LIKE(2);

/* A new, empty file with no path, or -1. */
int file_in_memory(const char *name);

/* A hash of the content, to tell whether it has changed. It is no defence against forgery. */
uint64_t bytes_digest(uint64_t digest, const void *data, size_t bytes);
/* Another, for gigabytes: its steps do not wait for each other. */
uint64_t bytes_digest_wide(uint64_t digest, const void *data, size_t bytes);
bool file_digest(const char *path, uint64_t *digest);

/* Makes a folder and those above it, unless they exist. */
bool folder_make(const char *path);

/* A whole file of any size, ready to be sent. `content` starts as zeros, and is released with
 * file_unmap(). */
bool file_map(const char *path, struct attachment *content);
bool descriptor_map(int descriptor, struct attachment *content);
void file_unmap(const struct attachment *content);
