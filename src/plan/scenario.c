#include "scenario.h"

#include <glob.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/memory.h"
#include "common/text.h"
#include "host/shipped.h"
#include "input/copy.h"
#include "keys.h"
#include "measure/measure.h"
#include "sandbox.h"

enum { NESTING_MAX = 8, VALUES_MAX = 1000000 };

struct reader {
    lua_State *lua;
    const char *path, *source;
    size_t values;
};

int source_line_of(const char *source, const char *word, int first)
{
    int line = 1;
    for (const char *start = source; *word && *start; line++) {
        size_t length = strcspn(start, "\n");
        const char *comment = memmem(start, length, "--", 2);
        if (line >= first &&
            memmem(start, comment ? (size_t)(comment - start) : length, word, strlen(word)))
            return line;
        start += length + (start[length] == '\n');
    }
    return 0;
}

static bool blame(const struct reader *reader, const char *name, const char *text)
{
    const char *group_end = strchr(name, '.');
    int line = source_line_of(reader->source, text, 1);
    if (!line)
        line = source_line_of(reader->source, group_end ? group_end + 1 : name, 1);
    return line ? fail_context("%s:%d", reader->path, line) : fail_context("%s", reader->path);
}

/* The value on top of the stack as a key's text, or NULL. */
static char *value_text(lua_State *lua)
{
    switch (lua_type(lua, -1)) {
    case LUA_TSTRING:
        return format_text("%s", lua_tostring(lua, -1));
    case LUA_TBOOLEAN:
        return format_text("%s", lua_toboolean(lua, -1) ? "on" : "off");
    case LUA_TNUMBER: {
        double number = lua_tonumber(lua, -1);
        if (lua_isinteger(lua, -1))
            return format_text("%lld", lua_tointeger(lua, -1));
        char *text = format_text("%.12f", number), *end = text + strlen(text);
        while (isfinite(number) && end[-1] == '0')
            end--;
        end[end[-1] == '.' ? -1 : 0] = '\0';
        return text;
    }
    default:
        return NULL;
    }
}

static bool read_value(struct reader *reader, const char *name, json_t *grid)
{
    AUTO_FREE char *text = value_text(reader->lua);
    if (++reader->values > VALUES_MAX)
        return fail("%s: more than %d values", reader->path, VALUES_MAX);
    if (!key_find(name))
        return blame(reader, name, "");
    bool runs_forwarder = strcmp(name, "forward") == 0 && text && strstr(text, "run:") == text;
    if (strcmp(name, "setup") == 0 || runs_forwarder) {
        failure_set("%s runs a script as root, so only the command line can give it",
                    runs_forwarder ? "forward=run:FILE" : name);
        return blame(reader, name, "");
    }
    if (!text)
        failure_set("%s: a %s is not a value", name,
                    lua_typename(reader->lua, lua_type(reader->lua, -1)));
    return (text && grid_add(grid, name, text)) ||
           blame(reader, name, text && strlen(text) > 2 ? text : "");
}

static bool read_members(struct reader *reader, const char *group, json_t *grid, int depth);

/* The entry on top of the stack: a value, a list of values, or a group of further keys. */
static bool read_entry(struct reader *reader, const char *name, json_t *grid, int depth)
{
    lua_State *lua = reader->lua;
    if (!lua_istable(lua, -1))
        return read_value(reader, name, grid);
    size_t before = reader->values;
    for (lua_Integer i = 1; i <= (lua_Integer)lua_rawlen(lua, -1); i++) {
        lua_rawgeti(lua, -1, i);
        if (!read_value(reader, name, grid))
            return false;
        lua_pop(lua, 1);
    }
    AUTO_FREE char *group = format_text("%s.", name);
    if (depth >= NESTING_MAX)
        return fail("%s: %s is nested more than %d deep", reader->path, name, NESTING_MAX);
    if (!read_members(reader, group, grid, depth + 1))
        return false;
    if (reader->values > before || strcmp(name, "sysctl") == 0)
        return true;
    failure_set("%s has an empty list", name);
    return blame(reader, name, "");
}

/* The named members of the table on top of the stack. */
static bool read_members(struct reader *reader, const char *group, json_t *grid, int depth)
{
    lua_State *lua = reader->lua;
    lua_checkstack(lua, 4);
    lua_Integer length = (lua_Integer)lua_rawlen(lua, -1);
    for (lua_pushnil(lua); lua_next(lua, -2); lua_pop(lua, 1)) {
        if (lua_isinteger(lua, -2) && lua_tointeger(lua, -2) >= 1 &&
            lua_tointeger(lua, -2) <= length)
            continue;
        if (lua_type(lua, -2) != LUA_TSTRING)
            return fail("%s: a list has a gap, as an unquoted word would leave", reader->path);
        AUTO_FREE char *name = format_text("%s%s", group, lua_tostring(lua, -2));
        if (strcmp(name, "title") != 0 && !read_entry(reader, name, grid, depth))
            return false;
    }
    return true;
}

bool scenario_read_keys(lua_State *lua, const char *path, const char *source, json_t *grid)
{
    return read_members(&(struct reader){lua, path, source, 0}, "", grid, 0);
}

static int by_key_order(const void *left, const void *right)
{
    const char *left_name = *(const char *const *)left, *right_name = *(const char *const *)right;
    ptrdiff_t order = key_find(left_name) - key_find(right_name);
    return order ? (int)order : strcmp(left_name, right_name);
}

/* A Lua table has no order, so its axes take that of the table of keys. */
static json_t *ordered(json_t *grid)
{
    AUTO_FREE const char **names = allocate(json_object_size(grid), sizeof *names);
    size_t count = 0;
    const char *name;
    json_t *values, *result = json_object();
    json_object_foreach(grid, name, values)
        names[count++] = name;
    qsort(names, count, sizeof *names, by_key_order);
    for (size_t i = 0; i < count; i++)
        json_object_set(result, names[i], json_object_get(grid, names[i]));
    return result;
}

/* Keys beside a list of tables hold for each of them. */
static bool read_grids(struct reader *reader, json_t *grids)
{
    lua_State *lua = reader->lua;
    json_auto_t *shared = json_object();
    lua_Integer count = (lua_Integer)lua_rawlen(lua, -1);
    if (count > SCENARIO_GRIDS_MAX)
        return fail("%s: more than %d tables", reader->path, SCENARIO_GRIDS_MAX);
    if (!read_members(reader, "", shared, 0))
        return false;
    if (!count)
        json_array_append_new(grids, ordered(shared));
    for (lua_Integer i = 1; i <= count; i++, lua_pop(lua, 1)) {
        json_auto_t *grid = json_object();
        if (lua_rawgeti(lua, -1, i) != LUA_TTABLE || lua_rawlen(lua, -1))
            return fail("%s: item %lld of the list is not a table of keys", reader->path, i);
        if (!read_members(reader, "", grid, 0))
            return false;
        json_object_update_missing(grid, shared);
        json_array_append_new(grids, ordered(grid));
    }
    return true;
}

static bool read_result(struct reader *reader, struct scenario *scenario)
{
    lua_State *lua = reader->lua;
    if (!lua_istable(lua, -1))
        return fail("%s: a scenario must return a table, as in: return { src = \"random\" }",
                    reader->path);
    lua_pushliteral(lua, "title");
    lua_rawget(lua, -2);
    scenario->title = value_text(lua);
    lua_pop(lua, 1);
    return read_grids(reader, scenario->grids);
}

static char *stem(const char *path)
{
    const char *name = basename(path), *dot = strrchr(name, '.');
    return format_text("%.*s", dot ? (int)(dot - name) : (int)strlen(name), name);
}

json_t *scenario_names(void)
{
    AUTO_FREE char *pattern = shipped_path("lua/*.lua");
    json_t *names = json_array();
    glob_t files = {0};
    glob(pattern, 0, NULL, &files);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        AUTO_FREE char *name = stem(files.gl_pathv[i]);
        json_array_append_new(names, json_text(name));
    }
    globfree(&files);
    return names;
}

static char *shipped_file(const char *name)
{
    AUTO_FREE char *file = format_text("lua/%s.lua", name);
    return shipped_path(file);
}

bool scenario_is_shipped(const char *name)
{
    AUTO_FREE char *path = shipped_file(name);
    return access(path, F_OK) == 0;
}

static char *find_file(const char *name)
{
    if (strpbrk(name, "/."))
        return format_text("%s", name);
    if (scenario_is_shipped(name))
        return shipped_file(name);
    if (measure_find(name)) {
        failure_set("unknown scenario '%s'; did you mean measure=%s?", name, name);
        return NULL;
    }
    json_auto_t *names = scenario_names();
    struct suggestion suggestion = {.typed = name};
    for (size_t i = 0; i < json_array_size(names); i++)
        suggestion_offer(&suggestion, json_string_value(json_array_get(names, i)));
    failure_set(
        "unknown scenario '%s' (a file needs its ending, and a key its value, as in KEY=VALUE)",
        name);
    suggestion_append(&suggestion);
    return NULL;
}

bool scenario_load(const char *name, struct scenario *scenario)
{
    *scenario = (struct scenario){.grids = json_array()};
    AUTO_FREE char *path = find_file(name);
    AUTO_FREE char *source = path ? input_text(path) : NULL;
    struct reader reader = {source ? sandbox_run(path, source) : NULL, path, source, 0};
    if (!reader.lua)
        return false;
    scenario->name = stem(path);
    scenario->path = format_text("%s", path);
    bool read = read_result(&reader, scenario);
    sandbox_close(reader.lua);
    return read;
}

void scenario_free(struct scenario *scenario)
{
    free(scenario->name);
    free(scenario->path);
    free(scenario->title);
    json_decref(scenario->grids);
}
