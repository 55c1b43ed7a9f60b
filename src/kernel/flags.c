#include "flags.h"

#include <ctype.h>
#include <string.h>

#include "common/memory.h"

/* Early x86 code reads these straight from the command line. They work, and yet many kernels call
 * them unknown and pass them on. */
static const char *const read_early[] = {
    "nokaslr",
    "no5lvl",
    "pti",
    "nopti",
    "spectre_v2",
    "nospectre_v2",
    "spectre_v2_user",
    "spec_store_bypass_disable",
    "nospec_store_bypass_disable",
    "tsx",
    "clearcpuid",
    "noxsave",
    "noxsaveopt",
    "noxsaves",
    "mem_encrypt",
    "split_lock_detect",
};

static const char *const complaints[] = {"unknown",   "unsupported", "invalid",
                                         "malformed", "ignoring",    "failed to set"};

static bool is_name_character(char character)
{
    return isalnum((unsigned char)character) || character == '_' || character == '-';
}

static bool has_word(const char *text, const char *word)
{
    for (const char *at = text; *word && (at = strstr(at, word)); at++)
        if ((at == text || !is_name_character(at[-1])) && !is_name_character(at[strlen(word)]))
            return true;
    return false;
}

static bool was_passed_on(const char *name, const json_t *unclaimed)
{
    for (size_t i = 0; i < COUNT_OF(read_early); i++)
        if (strcmp(name, read_early[i]) == 0)
            return false;
    for (size_t i = 0; i < json_array_size(unclaimed); i++) {
        const char *word = json_string_value(json_array_get(unclaimed, i));
        if (word && strcspn(word, "=") == strlen(name) && strncmp(word, name, strlen(name)) == 0)
            return true;
    }
    return false;
}

static bool is_complaint(const char *line)
{
    for (size_t i = 0; i < COUNT_OF(complaints); i++)
        if (strcasestr(line, complaints[i]))
            return !strcasestr(line, "command line"); /* which only quotes the flags */
    return false;
}

/* A complaint names the flag, or else its value as "option (VALUE)". */
static bool check_log(const char *flag, const char *name, const char *log)
{
    const char *value = strchr(flag, '=');
    AUTO_FREE char *option = format_text("option (%s)", value ? value + 1 : flag);
    AUTO_FREE char *lines = format_text("%s", log);
    for (char *rest = lines; rest;) {
        const char *line = strsep(&rest, "\n"), *stamp = strstr(line, "] ");
        line = stamp ? stamp + 2 : line;
        if (is_complaint(line) && (has_word(line, name) || strstr(line, option)))
            return fail_unsupported("the kernel ignored %s; it said: %s", flag, line);
    }
    return true;
}

static bool check_flag(const char *flag, const struct boot_evidence *evidence)
{
    AUTO_FREE char *name = format_text("%s", flag);
    name[strcspn(name, "=")] = '\0';
    if (!strstr(evidence->cmdline, flag))
        return fail_unsupported("%s is missing from the kernel's command line", flag);
    if (was_passed_on(name, evidence->unclaimed))
        return fail_unsupported("the kernel ignored %s: it has no such parameter", flag);
    return check_log(flag, name, evidence->log);
}

/* Spaces between double quotes do not end a flag. */
static size_t flag_length(const char *text)
{
    size_t length = 0;
    for (bool quoted = false; text[length] && (quoted || text[length] != ' '); length++)
        quoted ^= text[length] == '"';
    return length;
}

bool flags_check(const char *flags, const struct boot_evidence *evidence)
{
    for (const char *at = flags; *(at += strspn(at, " ")); at += flag_length(at)) {
        AUTO_FREE char *flag = format_text("%.*s", (int)flag_length(at), at);
        if (!check_flag(flag, evidence))
            return false;
    }
    return true;
}
