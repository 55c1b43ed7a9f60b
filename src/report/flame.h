/* Lays out a flame graph from a file of folded stacks, which may come from anyone. */
#pragma once

#include <jansson.h>

/* Reads `path`, which must be a regular file inside `folder`, reached without a symbolic link.
 * Returns what flame_layout() does. */
json_t *flame_read(const char *folder, const char *path);

/* From lines of "outer;inner;leaf COUNT", which it cuts up, to {"samples": N, "frames": [[name,
 * depth, first sample, samples]]}. Frames too narrow to see are left out. */
json_t *flame_layout(char *text);
