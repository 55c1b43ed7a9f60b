#include "xdp_maps.h"

#include "common/memory.h"
#include "common/text.h"
#include "config.h"
#include "host/progress.h"
#include "input/copy.h"
#include "input/map_file.h"
#include "input/once.h"
#include "routes/listed.h"

#define FILL_NS (600 * SECOND_NS)

/* A prefix or a synthetic table, as `src` takes it, in the words of a file. */
static char *listed_text(const char *name, const struct table_request *table)
{
    AUTO(table_free) struct table prefixes = {0};
    if (!listed_load(name, table, &prefixes))
        return NULL;
    char *text = allocate(prefixes.count + 1, PREFIX_TEXT_BYTES), *end = text;
    for (size_t i = 0; i < prefixes.count; i++)
        end =
            stpcpy(end + strlen(prefix_format(&prefixes.prefixes[i], prefixes.family, end)), "\n");
    return text;
}

static bool read_entries(const char *path, const struct cell *cell, const struct map_layout *layout,
                         struct attachment *entries)
{
    AUTO_FREE char *text =
        listed_is_file(path) ? input_text(path) : listed_text(path, &cell->table);
    return text && (map_file_parse(text, layout, entries) || fail_context("%s", path));
}

static void *check_file(const void *path)
{
    return read_entries(path, NULL, NULL, &(struct attachment){0}) ? json_true() : NULL;
}

bool xdp_maps_check(const struct cell *cell, bool has_maps)
{
    json_auto_t *files = cell_group(cell, "xdp_map");
    const char *name;
    json_t *file;
    json_object_foreach(files, name, file) {
        const char *path = json_string_value(file);
        if (!has_maps)
            return fail("xdp_map.%s goes with forward=xdp:FILE.o or xdp-blocklist", name);
        AUTO(table_free) struct table prefixes = {0};
        if (listed_is_file(path) ? !once(check_file, path, "map %s", path)
                                 : !listed_load(path, &cell->table, &prefixes))
            return fail_context("xdp_map.%s", name);
    }
    return true;
}

static bool find_layout(json_t *maps, const char *wanted, struct map_layout *layout)
{
    const json_t *map = json_object_get(maps, wanted);
    layout->key_bytes = (size_t)json_get_count(map, "key_bytes");
    layout->value_bytes = (size_t)json_get_count(map, "value_bytes");
    layout->is_trie = json_is_true(json_object_get(map, "is_trie"));
    if (map)
        return true;
    struct suggestion suggestion = {.typed = wanted};
    const char *name;
    json_t *unused;
    json_object_foreach(maps, name, unused)
        suggestion_offer(&suggestion, name);
    return fail_suggesting(&suggestion, "the program has no such map");
}

static json_t *fill(struct lab *lab, const struct cell *cell, json_t *maps, const char *name,
                    const char *path)
{
    struct map_layout layout = {.folds = lab->space.folded && listed_is_file(path)};
    AUTO(message_free) struct message entries = {0};
    progress_activity("filling the map %s", name);
    if (!find_layout(maps, name, &layout) ||
        !read_entries(path, cell, &layout, &entries.attachment))
        return NULL;
    json_t *counts = agent_request(
        &lab->dut, (struct request){"xdp_map", json_pack("{s:s, s:s}", "name", name, "file", path),
                                    entries.attachment, FILL_NS});
    int64_t lines = json_get_count(counts, "lines"), held = json_get_count(counts, "entries");
    if (counts && !lines)
        config_note(lab, "%s has no entries, so the map %s is empty.", path, name);
    if (held < lines)
        config_note(
            lab,
            "%s: its %jd lines made %jd entries of the map %s, since keys repeat or fold into one.",
            path, (intmax_t)lines, (intmax_t)held, name);
    return counts;
}

bool xdp_maps_fill(struct lab *lab, const struct cell *cell, json_t *program)
{
    json_auto_t *files = cell_group(cell, "xdp_map");
    json_auto_t *maps = json_incref(json_object_get(program, "maps")), *filled = json_object();
    json_object_del(program, "maps");
    const char *name;
    json_t *file;
    json_object_foreach(files, name, file)
        if (json_object_set_new(filled, name,
                                fill(lab, cell, maps, name, json_string_value(file))) < 0)
            return fail_context("xdp_map.%s", name);
    if (json_object_size(filled))
        json_object_set(program, "maps", filled);
    return true;
}
