/* The files that capture= and lab=pcap: name. A scenario chooses them, so they replace nothing but
 * an earlier capture. */
#pragma once

#include <stdbool.h>

/* Fails unless the file could be made, or may be replaced. It changes nothing. */
bool capture_check(const char *path);

/* Checks again, and returns the empty file, open for writing; or -1. */
int capture_create(const char *path);
