/* Where fetched and built kernels are kept between runs. */
#pragma once

/* Makes fwdlab/NAME in the user's cache folder, or NAME in FWDLAB_CACHE, and returns its path,
 * which the caller frees. */
char *cache_folder(const char *name);
