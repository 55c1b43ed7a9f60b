/* Finds the files that come with the program. They lie beside its own folder. */
#pragma once

/* `name` is such as "lua/quickstart.lua". The caller frees the result. */
char *shipped_path(const char *name);
