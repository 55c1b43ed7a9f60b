/* Progress on standard error: a bar with the time left on a terminal, and plain lines elsewhere. */
#pragma once

#include <stddef.h>

#include "common/fail.h"

void progress_start(void);
void progress_stop(void);

/* Adds to the work that lies ahead. */
void progress_expect(size_t records, double expected_s);
/* A step is a group of records. Those that are done correct the estimate for the rest. */
void progress_step(const char *label, size_t records, double expected_s);
/* What the step is doing now; shown only beside the bar. */
void progress_activity(const char *format, ...) PRINTF_LIKE(1);
/* The latest figures of a trial, which stand under the bar until the step ends. */
void progress_figures(const char *format, ...) PRINTF_LIKE(1);
bool progress_is_drawn(void);
/* A line that stays. */
void progress_notice(const char *format, ...) PRINTF_LIKE(1);
/* Prints a line on standard output without tearing the bar. */
void progress_output(const char *line);

/* "45 s", "3 min 20 s" or "2 h 5 min". The caller frees it. */
char *format_seconds(double seconds);
