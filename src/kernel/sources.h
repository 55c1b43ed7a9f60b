/* Where kernels come from. Each way to get one returns the path of its bzImage, to be freed. */
#pragma once

#include <stdbool.h>

#include "build.h"

/* deb.c */
bool deb_check(const char *package);
char *deb_install(const char *package);
/* Adds the package's image and modules to a cache entry in the making. */
bool deb_unpack(const char *package, const char *folder);

/* debian.c */
bool debian_check(const char *suite);
char *debian_fetch(const char *suite);

/* tree.c */
char *tree_install(const char *tree);
