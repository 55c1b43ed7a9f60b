/* Between a sysctl's dotted name and its file. The caller frees each result. */
#pragma once

char *sysctl_path(const char *name);
char *sysctl_name(const char *path);
