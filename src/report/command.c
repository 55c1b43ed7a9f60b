#include "command.h"

#include <ctype.h>

#include "common/memory.h"
#include "lab/site.h"
#include "plan/keys.h"
#include "results/store/members.h"

static bool is_plain(const char *word)
{
    for (const char *at = word; *at; at++)
        if (!isalnum((unsigned char)*at) && !strchr("%+,-./:=@_", *at))
            return false;
    return *word != '\0';
}

/* Quotes it only if a shell needs that. */
static void add_word(char **line, const char *word)
{
    AUTO_FREE char *quoted = is_plain(word) ? NULL : shell_quote(word);
    text_append(line, " ", quoted ?: word);
}

json_t *campaign_command(const json_t *header)
{
    AUTO_FREE char *line = NULL;
    size_t i;
    json_t *word;
    json_array_foreach(json_object_get(header, "command"), i, word)
        add_word(&line, json_string_value(word) ?: "");
    return line ? json_string(line) : json_null();
}

/* Other keys can change the default of these, so their usual value must be said too. */
static bool default_varies(const char *name)
{
    static const char *const names[] = {"lab", "measure", "rate", "duration", "repeats", "warmup"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strcmp(name, names[i]) == 0)
            return true;
    return false;
}

/* For a cell of no known plan, where nothing says which keys were asked for. */
static bool goes_without_saying(const char *name, const char *value)
{
    const struct key *key = !*value || default_varies(name) ? NULL : key_find(name);
    return !*value || (key && strcmp(value, key->fallback) == 0) || strcmp(name, CAMPAIGN_KEY) == 0;
}

static void add_keys(char **line, json_t *names, const json_t *params, const json_t *grid)
{
    const char *name;
    json_t *unused;
    json_object_foreach(names, name, unused) {
        if (grid ? !json_object_get(grid, name)
                 : goes_without_saying(name, member_text(params, name)))
            continue;
        AUTO_FREE char *word = format_text("%s=%s", name, member_text(params, name));
        add_word(line, word);
    }
}

json_t *cell_command(const struct section *section, const struct result *cell)
{
    AUTO_FREE char *line = format_text("fwdlab run");
    add_keys(&line, section->fixed, section->fixed, cell->grid);
    add_keys(&line, section->axes, cell->params, cell->grid);
    return json_string(line);
}
