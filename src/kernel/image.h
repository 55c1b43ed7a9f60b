/* Reads the header of an x86 kernel image. */
#pragma once

/* What `uname -r` will say. Fails for anything but a bzImage. The caller frees it. */
char *image_release(const char *path);
