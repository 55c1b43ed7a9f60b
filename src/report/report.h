/* Writes campaigns as one HTML page that needs nothing else. docs/report.md describes the page. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define REPORT_FILE "report.html"

/* Reads the folders as one campaign, as show does. A NULL `path` means REPORT_FILE in the first.
 * It replaces an HTML file and nothing else, and leaves no part of a page behind on failure. */
bool report_write(const char *const *folders, size_t count, const char *path);
