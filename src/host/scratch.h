/* Working files that must stay usable after a crash at any moment. */
#pragma once

#include <stdbool.h>

bool scratch_remove(const char *path); /* with all that is under it */

bool scratch_rename(const char *from, const char *to);

/* Gives a file `text` and a newline, or leaves it as it was. */
bool scratch_replace(const char *path, const char *text);

/* An empty file for a child's output, or -1. */
int scratch_open_log(const char *path);

/* Waits until no other fwdlab holds the folder. Closing the result frees it; -1 is failure. */
int scratch_lock(const char *folder);
