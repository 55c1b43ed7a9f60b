/* Finds the files that come with the program. They lie beside its own folder. */
#pragma once

/* `name` is such as "lua/quickstart.lua". The caller frees the result. */
char *shipped_path(const char *name);

/* The text of an nftables file, or of the shipped one of that name. The caller frees it. */
char *ruleset_read(const char *name);
