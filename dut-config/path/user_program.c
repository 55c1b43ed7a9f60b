#include "user_program.h"

#include <bpf/bpf.h>
#include <ctype.h>
#include <errno.h>
#include <string.h>
#include <sys/param.h>

#include "common/memory.h"

enum { QUOTE_START_BYTES = 200, QUOTE_END_BYTES = 700 };

static struct bpf_object *object;
static FILE *warnings; /* libbpf passes no context */

void user_program_unload(void)
{
    bpf_object__close(object);
    object = NULL;
}

const struct bpf_object *user_program_object(void)
{
    return object;
}

__attribute__((format(printf, 2, 0))) static int keep_warning(enum libbpf_print_level level,
                                                              const char *format, va_list arguments)
{
    return level == LIBBPF_WARN ? vfprintf(warnings, format, arguments) : 0;
}

/* The verifier's log can have megabytes, and ends with its objection. */
static void quote_libbpf(char *text, size_t length)
{
    while (length && isspace((unsigned char)text[length - 1]))
        text[--length] = '\0';
    for (char *newline = text; (newline = strchr(newline, '\n'));)
        *newline = '|';
    if (length > QUOTE_START_BYTES + QUOTE_END_BYTES)
        failure_append("; %.*s ... %s", QUOTE_START_BYTES, text, text + length - QUOTE_END_BYTES);
    else if (length)
        failure_append("; %s", text);
}

static bool is_in_section(const struct bpf_program *program, const char *start)
{
    return strncmp(bpf_program__section_name(program), start, strlen(start)) == 0;
}

/* Before libbpf 1.0 any section that began with "xdp" would do, and ip(8) takes any at all. Higher
 * is more likely to be meant for a link, and 0 cannot be attached to one. */
static int rank(const struct bpf_program *program)
{
    if (bpf_program__type(program) == BPF_PROG_TYPE_XDP)
        return bpf_program__expected_attach_type(program) == BPF_XDP ? 3 : 0;
    if (bpf_program__type(program) != BPF_PROG_TYPE_UNSPEC ||
        is_in_section(program, "xdp_devmap") || is_in_section(program, "xdp_cpumap"))
        return 0;
    return is_in_section(program, "xdp") ? 2 : 1;
}

/* Its other XDP programs are loaded too, since it may reach them by tail calls. */
static struct bpf_program *choose_programs(void)
{
    struct bpf_program *chosen = NULL, *each = NULL;
    while ((each = bpf_object__next_program(object, each)))
        if (rank(each) > (chosen ? rank(chosen) : 0))
            chosen = each;
    while ((each = bpf_object__next_program(object, each))) {
        if (each == chosen || rank(each) == 2) {
            bpf_program__set_type(each, BPF_PROG_TYPE_XDP);
            bpf_program__set_expected_attach_type(each, BPF_XDP);
        }
        bpf_program__set_autoload(each, bpf_program__type(each) == BPF_PROG_TYPE_XDP);
    }
    return chosen;
}

/* A pinned map would outlive the router, or be one that the machine is using. */
static struct bpf_program *load(const struct attachment *file, const char *name)
{
    LIBBPF_OPTS(bpf_object_open_opts, options, .object_name = "xdp");
    object = bpf_object__open_mem(file->data, file->bytes, &options);
    struct bpf_program *program = object ? choose_programs() : NULL;
    for (struct bpf_map *map = NULL; program && (map = bpf_object__next_map(object, map));)
        bpf_map__set_pin_path(map, NULL);
    if (!object)
        failure_set("libbpf cannot read %s", name);
    else if (!program)
        failure_set("%s has no XDP program; its sections are all of other kinds", name);
    else if (bpf_object__load(object) == 0)
        return program;
    else
        failure_set("cannot load %s: %m", name);
    user_program_unload();
    return NULL;
}

struct bpf_program *user_program_load(const struct attachment *file, const char *name)
{
    AUTO_FREE char *text = NULL;
    size_t length;
    warnings = open_memstream(&text, &length);
    libbpf_set_print(keep_warning);
    struct bpf_program *program = load(file, name);
    libbpf_set_print(NULL);
    fclose(warnings);
    if (!program)
        quote_libbpf(text, length);
    return program;
}

json_t *user_program_maps(void)
{
    json_t *maps = json_object();
    for (const struct bpf_map *map = NULL; object && (map = bpf_object__next_map(object, map));)
        if (!bpf_map__is_internal(map))
            json_object_set_new(maps, bpf_map__name(map),
                                json_pack("{s:i, s:i, s:b}", "key_bytes", bpf_map__key_size(map),
                                          "value_bytes", bpf_map__value_size(map), "is_trie",
                                          bpf_map__type(map) == BPF_MAP_TYPE_LPM_TRIE));
    return maps;
}

/* Such a map takes a value for each CPU, each padded to 8 bytes. */
static size_t value_copies(const struct bpf_map *map)
{
    enum bpf_map_type type = bpf_map__type(map);
    return type == BPF_MAP_TYPE_PERCPU_HASH || type == BPF_MAP_TYPE_PERCPU_ARRAY ||
                   type == BPF_MAP_TYPE_LRU_PERCPU_HASH
               ? (size_t)libbpf_num_possible_cpus()
               : 1;
}

static bool put_entry(const struct bpf_map *map, const uint8_t *key)
{
    size_t bytes = bpf_map__value_size(map), stride = roundup(bytes, 8), copies = value_copies(map);
    AUTO_FREE uint8_t *values = allocate(copies, stride);
    for (size_t i = 0; i < copies; i++)
        memcpy(values + i * stride, key + bpf_map__key_size(map), bytes);
    if (bpf_map_update_elem(bpf_map__fd(map), key, values, BPF_ANY) == 0)
        return true;
    return errno == E2BIG || errno == ENOSPC
               ? fail("no room, since the map's max_entries is %u", bpf_map__max_entries(map))
               : fail("the kernel refused it: %m");
}

/* An array has all its keys from the start. */
static size_t count_entries(const struct bpf_map *map, size_t lines)
{
    if (bpf_map__type(map) == BPF_MAP_TYPE_ARRAY || bpf_map__type(map) == BPF_MAP_TYPE_PERCPU_ARRAY)
        return lines;
    AUTO_FREE void *key = allocate(bpf_map__key_size(map), 1);
    size_t count = 0;
    while (bpf_map_get_next_key(bpf_map__fd(map), count ? key : NULL, key) == 0)
        count++;
    return count;
}

json_t *op_xdp_map(const struct message *request)
{
    const char *name, *file;
    if (!unpack(request->body, "{s:s, s:s}", "name", &name, "file", &file))
        return NULL;
    const struct bpf_map *map = object ? bpf_object__find_map_by_name(object, name) : NULL;
    if (!map)
        return result_of(fail("there is no map %s", name));
    uint32_t line;
    size_t bytes = sizeof line + bpf_map__key_size(map) + bpf_map__value_size(map);
    size_t lines = request->attachment.bytes / bytes;
    for (size_t i = 0; i < lines; i++) {
        const uint8_t *entry = (const uint8_t *)request->attachment.data + i * bytes;
        memcpy(&line, entry, sizeof line);
        if (!put_entry(map, entry + sizeof line))
            return result_of(fail_context("%s: line %u", file, line));
    }
    return json_pack("{s:I, s:I}", "lines", (json_int_t)lines, "entries",
                     (json_int_t)count_entries(map, lines));
}
