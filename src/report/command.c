#include "command.h"

#include <ctype.h>

#include "common/memory.h"
#include "plan/keys.h"
#include "results/members.h"

static bool is_plain(const char *word)
{
    for (const char *at = word; *at; at++)
        if (!isalnum((unsigned char)*at) && !strchr("%+,-./:=@_", *at))
            return false;
    return *word != '\0';
}

char *shell_quote(const char *word)
{
    if (is_plain(word))
        return format_text("%s", word);
    static const char quote[] = "'\\''";
    char *quoted = allocate(strlen(word) * strlen(quote) + sizeof "''", 1), *end = quoted;
    *end++ = '\'';
    for (; *word; word++)
        if (*word == '\'')
            end = stpcpy(end, quote);
        else
            *end++ = *word;
    *end = '\'';
    return quoted;
}

json_t *campaign_command(const json_t *header)
{
    AUTO_FREE char *line = NULL;
    size_t i;
    json_t *word;
    json_array_foreach(json_object_get(header, "command"), i, word) {
        AUTO_FREE char *quoted = shell_quote(json_string_value(word) ?: "");
        text_append(&line, " ", quoted);
    }
    return line ? json_string(line) : json_null();
}

/* Other keys can change the default of these, so their usual value must be said too. */
static bool default_varies(const char *name)
{
    static const char *const names[] = {"lab", "measure", "rate", "repeats", "warmup"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strcmp(name, names[i]) == 0)
            return true;
    return false;
}

static json_t *key_words(const char *name, json_t *values)
{
    const struct key *key = default_varies(name) ? NULL : key_find(name);
    json_t *words = json_object(), *unused;
    const char *value;
    json_object_foreach(values, value, unused) {
        if (!*value || (key && strcmp(value, key->fallback) == 0))
            continue;
        AUTO_FREE char *word = format_text("%s=%s", name, value);
        AUTO_FREE char *quoted = shell_quote(word);
        json_object_set_new(words, value, json_string(quoted));
    }
    return words;
}

json_t *command_words(const struct campaign *campaign)
{
    json_auto_t *used = results_values(campaign->cells, campaign->cell_count);
    json_t *words = json_object(), *values;
    const char *name;
    json_object_foreach(used, name, values)
        json_object_set_new(words, name, key_words(name, values));
    return words;
}
