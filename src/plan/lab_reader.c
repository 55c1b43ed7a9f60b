#include "lab_reader.h"

#include <stdlib.h>

#include "common/clock.h"
#include "common/memory.h"
#include "input/copy.h"
#include "lab/cabled.h"
#include "lab_fields.h"
#include "sandbox.h"
#include "scenario.h"

#define BOOT_TIMEOUT_NS (300 * SECOND_NS)
enum { LIST_DEPTH_MAX = 2, LIST_ITEMS_MAX = 1000 };

/* The line that spells the last part of `name`, at or after the one that assigns its first. */
static bool blame(const char *path, const char *source, const char *name)
{
    const char *dot = strchr(name, '.');
    AUTO_FREE char *section = format_text("%.*s =", (int)strcspn(name, "."), name);
    int line = source_line_of(source, section, 1);
    int own_line = line && !dot ? 0 : source_line_of(source, dot ? dot + 1 : name, line);
    return fail_context("%s:%d", path, own_line ? own_line : line ? line : 1);
}

/* The value on top of the stack. What no field takes becomes null. */
static json_t *to_json(lua_State *lua, int depth)
{
    if (lua_isboolean(lua, -1))
        return json_boolean(lua_toboolean(lua, -1));
    if (lua_type(lua, -1) == LUA_TSTRING)
        return json_text(lua_tostring(lua, -1));
    if (!lua_istable(lua, -1) || depth == LIST_DEPTH_MAX || lua_rawlen(lua, -1) > LIST_ITEMS_MAX)
        return json_null();
    json_auto_t *list = json_array();
    for (lua_Integer i = 1; i <= (lua_Integer)lua_rawlen(lua, -1); i++, lua_pop(lua, 1)) {
        lua_rawgeti(lua, -1, i);
        json_array_append_new(list, to_json(lua, depth + 1));
    }
    size_t members = 0;
    for (lua_pushnil(lua); lua_next(lua, -2); lua_pop(lua, 1))
        members++;
    return members == json_array_size(list) ? json_incref(list) : json_null();
}

/* Moves a member of the table on top of the stack to the top. Returns whether there was one. */
static bool pull(lua_State *lua, const char *name)
{
    lua_pushstring(lua, name);
    lua_rawget(lua, -2);
    lua_pushstring(lua, name);
    lua_pushnil(lua);
    lua_rawset(lua, -4);
    return !lua_isnil(lua, -1);
}

static bool gather_section(lua_State *lua, const char *section, json_t *given)
{
    if (!lua_istable(lua, -1))
        return fail("%s must be a table, as in: %s = { ports = { \"eth1\", \"eth2\" } }", section,
                    section);
    for (lua_pushnil(lua); lua_next(lua, -2); lua_pop(lua, 1)) {
        if (lua_type(lua, -2) != LUA_TSTRING)
            return fail("%s has a value with no name", section);
        AUTO_FREE char *name = format_text("%s.%s", section, lua_tostring(lua, -2));
        json_object_set_new_nocheck(given, name, to_json(lua, 0));
    }
    return true;
}

/* Takes the fields out of the table, by their dotted names. What stays behind is keys. */
static bool gather(lua_State *lua, const char *source, struct lab_file *file)
{
    static const char *const sections[] = {"tester", "dut"}, *const plain[] = {"isolated", "link"};
    for (size_t i = 0; i < COUNT_OF(plain); i++, lua_pop(lua, 1))
        if (pull(lua, plain[i]))
            json_object_set_new(file->owner, plain[i], to_json(lua, 0));
    for (size_t i = 0; i < COUNT_OF(sections); i++, lua_pop(lua, 1)) {
        bool present = pull(lua, sections[i]);
        if (present && !gather_section(lua, sections[i], file->owner))
            return blame(file->path, source, sections[i]);
        file->has_dut = present; /* the last section is the DUT's */
    }
    return true;
}

static bool check_use(const struct field *field, const struct lab_file *file)
{
    if (field->use == FOR_MANAGED && !file->managed)
        return fail("%s does not go with managed = false", field->name);
    if (field->use == FOR_UNMANAGED && (file->managed || !file->has_dut))
        return fail("%s goes with dut = { managed = false } only", field->name);
    return true;
}

static bool apply_fields(const char *source, struct lab_file *file)
{
    const char *name;
    json_t *value;
    file->managed = file->has_dut && !json_is_false(json_object_get(file->owner, "dut.managed"));
    json_object_foreach(file->owner, name, value) {
        const struct field *field = field_find(name);
        if (!field || !check_use(field, file) ||
            !(field->parse(value, (char *)file + field->offset) || fail_context("%s", name)))
            return blame(file->path, source, name);
    }
    return true;
}

static bool check_whole(const char *source, const struct lab_file *file)
{
    const struct {
        bool wrong;
        const char *name, *complaint;
    } rules[] = {
        {!file->tester.ports, "tester", "needs ports = { FIRST, SECOND }"},
        {file->managed && !file->dut.ssh, "dut", "needs ssh = \"USER@HOST\", or managed = false"},
        {file->managed && !file->dut.ports, "dut", "needs ports = { INGRESS, EGRESS }"},
        {!file->dut.ipv4 != !file->tester.ipv4, "dut.ipv4", "and tester.ipv4 go together"},
        {!file->dut.ipv6 != !file->tester.ipv6, "dut.ipv6", "and tester.ipv6 go together"},
        {file->program && !file->tester.ssh, "tester.program", "goes with tester.ssh only"},
        {file->devargs && file->tester.ports &&
             !(port_is_pci(list_text(file->tester.ports, SIDE_IN)) &&
               port_is_pci(list_text(file->tester.ports, SIDE_OUT))),
         "tester.devargs", "goes with ports that are PCI addresses only"},
        {file->loop && file->latency_ns, "tester.latency", "does not go with tester.loop"},
        {file->power_cycle && !file->may_reboot, "dut.power_cycle", "needs reboot = true"},
    };
    for (size_t i = 0; i < COUNT_OF(rules); i++)
        if (rules[i].wrong) {
            failure_set("%s %s", rules[i].name, rules[i].complaint);
            return blame(file->path, source, rules[i].name);
        }
    return true;
}

static bool read_defaults(lua_State *lua, const char *source, struct lab_file *file)
{
    json_auto_t *grid = json_object();
    if (pull(lua, "lab")) {
        failure_set("a lab file cannot name another lab");
        return blame(file->path, source, "lab");
    }
    lua_pop(lua, 1);
    if (!scenario_read_keys(lua, file->path, source, grid))
        return false;
    if (file->tester.cores.count)
        json_object_set_new(file->defaults, "tester_cores",
                            json_sprintf("%zu", file->tester.cores.count));
    if (file->dut.cores.count)
        json_object_set_new(file->defaults, "dut_cores",
                            json_sprintf("%zu", file->dut.cores.count));
    const char *name;
    json_t *values;
    json_object_foreach(grid, name, values) {
        if (json_array_size(values) > 1) {
            failure_set("%s has several values; an axis belongs in a scenario", name);
            return blame(file->path, source, name);
        }
        json_object_set(file->defaults, name, json_array_get(values, 0));
    }
    return true;
}

static bool read_result(lua_State *lua, const char *source, struct lab_file *file)
{
    if (!lua_istable(lua, -1) || lua_rawlen(lua, -1))
        return fail("%s: a lab file must return a table, as in: return { tester = { ... } }",
                    file->path);
    return gather(lua, source, file) && apply_fields(source, file) &&
           read_defaults(lua, source, file) && check_whole(source, file);
}

static bool read_file(const char *path, struct lab_file *file)
{
    *file = (struct lab_file){.path = path,
                              .defaults = json_object(),
                              .own_namespace = true,
                              .boot_timeout_ns = BOOT_TIMEOUT_NS,
                              .owner = json_object()};
    AUTO_FREE char *source = input_text(path);
    lua_State *lua = source ? sandbox_run(path, source) : NULL;
    if (!lua)
        return false;
    bool read = read_result(lua, source, file);
    sandbox_close(lua);
    return read;
}

const struct lab_kind *lab_read(const char *path)
{
    const struct lab_kind *known = cabled_find(path);
    if (known)
        return known;
    struct lab_file file;
    if (read_file(path, &file))
        return cabled_add(&file);
    json_decref(file.defaults);
    json_decref(file.owner);
    return NULL;
}
