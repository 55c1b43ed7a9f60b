#include "sandbox.h"

#include <lauxlib.h>
#include <lualib.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>

#include "common/memory.h"
#include "common/text.h"

/* Static, since neither a signal handler nor a hook is given a context. */
static char *shown_path;
static volatile sig_atomic_t current_line;
static size_t allocated_bytes;

static void *limited_allocator(void *context, void *block, size_t old_bytes, size_t new_bytes)
{
    (void)context;
    size_t total = allocated_bytes - (block ? old_bytes : 0) + new_bytes;
    if (total > (size_t)SANDBOX_MEMORY_MB << 20 || new_bytes > (size_t)SANDBOX_MEMORY_MB << 20)
        return NULL;
    allocated_bytes = total;
    if (new_bytes)
        return reallocate(block, new_bytes, 1);
    free(block);
    return NULL;
}

static void note_line(lua_State *lua, lua_Debug *activation)
{
    (void)lua;
    current_line = activation->currentline;
}

static void give_up(int signal_number)
{
    (void)signal_number;
    char message[1024]; /* snprintf() takes no lock and no memory for these conversions */
    snprintf(message, sizeof message,
             "fwdlab: %.800s:%d: still running after %d s; does it loop?\n", shown_path,
             (int)current_line, SANDBOX_CPU_SECONDS);
    _exit(write(STDERR_FILENO, message, strlen(message)) < 0 ? 1 : 2);
}

static void limit_cpu_time(time_t seconds)
{
    sigaction(SIGPROF, &(struct sigaction){.sa_handler = give_up}, NULL);
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_sec = seconds}, NULL);
}

/* Otherwise src = random would be nil, and so silently no key at all. */
static int refuse_undefined(lua_State *lua)
{
    return luaL_error(
        lua, "'%s' is not defined; text needs quotes, and files and processes are out of reach",
        luaL_tolstring(lua, 2, NULL));
}

static void open_libraries(lua_State *lua)
{
    static const luaL_Reg libraries[] = {{LUA_GNAME, luaopen_base},
                                         {LUA_STRLIBNAME, luaopen_string},
                                         {LUA_TABLIBNAME, luaopen_table},
                                         {LUA_MATHLIBNAME, luaopen_math}};
    static const char *const removed[] = {"dofile", "loadfile", "load", "print", "warn"};
    for (size_t i = 0; i < COUNT_OF(libraries); i++)
        luaL_requiref(lua, libraries[i].name, libraries[i].func, true);
    for (size_t i = 0; i < COUNT_OF(removed); i++) {
        lua_pushnil(lua);
        lua_setglobal(lua, removed[i]);
    }
    (void)luaL_dostring(lua, "math.randomseed(1)"); /* the same plan each time, so it can resume */
    lua_pushglobaltable(lua);
    lua_newtable(lua);
    lua_pushcfunction(lua, refuse_undefined);
    lua_setfield(lua, -2, "__index");
    lua_setmetatable(lua, -2);
    lua_settop(lua, 0);
}

/* Lua shortens a long file name in its messages, so the chunk has none, and we supply it. */
static void explain(lua_State *lua, int status, const char *path)
{
    const char *message = lua_type(lua, -1) == LUA_TSTRING ? lua_tostring(lua, -1) : "an error";
    if (status == LUA_ERRMEM)
        failure_set("%s:%d: uses more than %d MB of memory", path, (int)current_line,
                    SANDBOX_MEMORY_MB);
    else if (*message == ':')
        failure_set("%s%s", path, message);
    else
        failure_set("%s:%d: %s", path, (int)current_line, message);
}

lua_State *sandbox_run(const char *path, const char *source)
{
    shown_path = printable(path);
    current_line = 1;
    lua_State *lua = lua_newstate(limited_allocator, shown_path);
    open_libraries(lua);
    lua_sethook(lua, note_line, LUA_MASKLINE, 0);
    limit_cpu_time(SANDBOX_CPU_SECONDS);
    int status = luaL_loadbufferx(lua, source, strlen(source), "=", "t");
    if (status == LUA_OK)
        status = lua_pcall(lua, 0, 1, 0);
    limit_cpu_time(0);
    if (status == LUA_OK)
        return lua;
    explain(lua, status, path);
    sandbox_close(lua);
    return NULL;
}

void sandbox_close(lua_State *lua)
{
    void *own_path; /* a scenario stays open while the lab file that it names is read */
    lua_getallocf(lua, &own_path);
    shown_path = own_path;
    limit_cpu_time(SANDBOX_CPU_SECONDS); /* finalizers run now */
    lua_close(lua);
    limit_cpu_time(0);
    free(shown_path);
    shown_path = NULL;
}
