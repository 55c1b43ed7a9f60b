/* What the doctor reads of a machine: small files of /proc and /sys, as an object from path to
 * text. It takes no root, and nothing of ours has to be installed there. */
#pragma once

#include "common/cpu_choice.h"
#include "common/fail.h"
#include "model/lab_file.h"

/* From this machine, or through the site's ssh. NULL on failure. */
json_t *readings_take(const struct site *site);
/* From what `head` prints for several files. */
json_t *readings_parse(const char *printed);

/* NULL where the machine has no such file. */
const char *reading(const json_t *readings, const char *path_format, ...) PRINTF_LIKE(2);
bool reading_is(const json_t *readings, const char *path, const char *text);
/* The first path that matches a shell pattern and holds `text`, or anything if that is NULL. */
const char *readings_find(const json_t *readings, const char *pattern, const char *text);
