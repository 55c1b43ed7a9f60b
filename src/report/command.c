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

/* One word for a shell, with quotes only if it needs them. */
static char *shell_quote(const char *word)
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

static void add_word(json_t *words, const char *name, const char *value)
{
    const struct key *key = default_varies(name) ? NULL : key_find(name);
    if (!*value || (key && strcmp(value, key->fallback) == 0))
        return;
    AUTO_FREE char *word = format_text("%s=%s", name, value);
    AUTO_FREE char *quoted = shell_quote(word);
    json_object_set_new(member_ensure(words, name, json_object), value, json_string(quoted));
}

json_t *command_words(const struct section *section)
{
    json_t *words = json_object(), *values, *unused;
    const char *name, *value;
    json_object_foreach(section->fixed, name, unused)
        add_word(words, name, member_text(section->fixed, name));
    json_object_foreach(section->axes, name, values)
        json_object_foreach(values, value, unused)
            add_word(words, name, value);
    json_object_del(words, CAMPAIGN_KEY);
    return words;
}
