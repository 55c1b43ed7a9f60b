/* Runs a user's Lua file with no access to files, processes or the network, and within limits. */
#pragma once

#include <lua.h>

enum { SANDBOX_CPU_SECONDS = 2, SANDBOX_MEMORY_MB = 64 };

/* Returns a state with the file's result on top, or NULL. A file that uses up its CPU time ends the
 * program with exit status 2, since a loop inside a library call cannot be broken in another way.
 */
lua_State *sandbox_run(const char *path, const char *source);
void sandbox_close(lua_State *lua);
