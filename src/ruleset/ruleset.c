#include "ruleset.h"

#include <glob.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/file.h"
#include "common/memory.h"
#include "common/random.h"
#include "host/shipped.h"
#include "input/copy.h"
#include "input/once.h"
#include "ports.h"
#include "token.h"

enum { INCLUDE_DEPTH_MAX = 16 /* as in nft */, INCLUDES_MAX = 10000 };

struct reader {
    struct ruleset *ruleset;
    FILE *out;
    size_t line; /* that `out` has reached */
};

static bool add_file(struct reader *reader, const char *path, const char *shown, int depth);

/* Returns how many lines the stretch ends. */
static size_t add_stretch(struct reader *reader, const char *start, const char *end,
                          const char *shown, size_t line)
{
    size_t lines = 0;
    for (const char *next = start; next < end; next++)
        lines += *next == '\n';
    json_array_append_new(reader->ruleset->origins, json_pack("[I, o, I]", (json_int_t)reader->line,
                                                              json_text(shown), (json_int_t)line));
    fprintf(reader->out, "%.*s\n", (int)(end - start), start);
    reader->line += lines + 1;
    return lines;
}

/* Beside the including file first, and then where nft itself looks. */
static void find_included(const char *includer, const char *pattern, glob_t *files)
{
    AUTO_FREE char *copy = format_text("%s", includer);
    const char *folder = dirname(copy);
    bool is_here = strcmp(folder, ".") == 0;
    AUTO_FREE char *beside = format_text("%s/%s", folder, pattern);
    AUTO_FREE char *in_etc = format_text("/etc/%s", pattern);
    const char *places[] = {*pattern == '/' || is_here ? pattern : beside,
                            strchr("./", *pattern) ? pattern : in_etc};
    for (size_t i = 0; i < COUNT_OF(places) && !files->gl_pathc; i++)
        glob(places[i], GLOB_MARK, NULL, files);
}

static bool add_included(struct reader *reader, const char *includer, struct token name, int depth)
{
    if (!token_is_string(name))
        return fail("'include' needs a file's name in quotes");
    if (depth == INCLUDE_DEPTH_MAX)
        return fail("includes go more than %d deep; does a file include itself?",
                    INCLUDE_DEPTH_MAX);
    AUTO_FREE char *pattern = token_text(name);
    AUTO(globfree) glob_t files = {0};
    find_included(includer, pattern, &files);
    if (!files.gl_pathc && !strpbrk(pattern, "*?["))
        return fail("there is no file %s to include%s", pattern,
                    *pattern == '/' ? "" : " beside it");
    for (size_t i = 0; i < files.gl_pathc; i++) {
        const char *path = files.gl_pathv[i];
        if (path[strlen(path) - 1] != '/' && !add_file(reader, path, path, depth + 1))
            return false;
    }
    return true;
}

static bool add_file(struct reader *reader, const char *path, const char *shown, int depth)
{
    struct ruleset *ruleset = reader->ruleset;
    AUTO_FREE char *text = input_text(path);
    if (!text)
        return false;
    if (json_array_size(ruleset->origins) > 2 * (size_t)INCLUDES_MAX ||
        ftell(reader->out) > FILE_BYTES_MAX)
        return fail("more than %d includes or %d MB, which are the limits", INCLUDES_MAX,
                    FILE_BYTES_MAX >> 20);
    for (const char *next = text; *next; next++)
        ruleset->digest = random_next(&(uint64_t){ruleset->digest + (unsigned char)*next});
    const char *rest = text;
    size_t line = 1;
    for (struct token token = token_at(text); token.size; token = token_after(token)) {
        if (ruleset->kind == RULESET_NFT &&
            token_is(token, "\"")) /* it could pair with another file's */
            return fail("%s: a string has no closing quote", shown);
        if (ruleset->kind != RULESET_NFT || !token_is(token, "include"))
            continue;
        line += add_stretch(reader, rest, token.start, shown, line);
        token = token_after(token);
        if (!add_included(reader, path, token, depth))
            return depth == 0 ? fail_context("%s:%zu", shown, line) : false;
        rest = token_end(token);
    }
    add_stretch(reader, rest, rest + strlen(rest), shown, line);
    return true;
}

static void *load(const void *context)
{
    struct ruleset ruleset = *(const struct ruleset *)context;
    AUTO_FREE char *file = format_text("lua/rules/%s.nft", ruleset.name);
    AUTO_FREE char *shipped = shipped_path(file);
    bool is_word = ruleset.kind == RULESET_NFT && !strpbrk(ruleset.name, "/.");
    ruleset.is_shipped = is_word && access(shipped, F_OK) == 0;
    ruleset.origins = json_array();
    size_t bytes;
    struct reader reader = {&ruleset, open_memstream(&ruleset.text, &bytes), 1};
    bool read = add_file(&reader, ruleset.is_shipped ? shipped : ruleset.name, ruleset.name, 0);
    fclose(reader.out);
    if (read) {
        ruleset.ports = (ruleset.kind == RULESET_NFT ? nft_ports : iptables_ports)(ruleset.text);
        ruleset.name = format_text("%s", ruleset.name);
        return memcpy(allocate(1, sizeof ruleset), &ruleset, sizeof ruleset);
    }
    if (is_word && !ruleset.digest)
        failure_append("; 'fwdlab list' names the shipped rulesets");
    free(ruleset.text);
    json_decref(ruleset.origins);
    return NULL;
}

const struct ruleset *ruleset_get(enum ruleset_kind kind, const char *name)
{
    return once(load, &(struct ruleset){.kind = kind, .name = name}, "ruleset %d %s", kind, name);
}

const char *ruleset_origin(const struct ruleset *ruleset, size_t *line)
{
    json_int_t text_line = 0, file_line = 0;
    const char *file = ruleset->name;
    for (size_t i = json_array_size(ruleset->origins); i-- > 0;) {
        unpack(json_array_get(ruleset->origins, i), "[I, s, I]", &text_line, &file, &file_line);
        if ((size_t)text_line <= *line)
            break;
    }
    *line += (size_t)(file_line - text_line);
    return file;
}
