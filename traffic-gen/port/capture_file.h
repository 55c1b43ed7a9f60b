/* Writes frames to a pcap file with nanosecond times. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct capture_file;

/* Writes to a copy of `descriptor`; `path` is for messages. */
struct capture_file *capture_file_create(int descriptor, const char *path);
void capture_file_write(struct capture_file *file, const uint8_t *frame, size_t length,
                        uint64_t time_ns);
/* Fails if any write so far has failed. */
bool capture_file_flush(struct capture_file *file);
void capture_file_close(struct capture_file *file);
