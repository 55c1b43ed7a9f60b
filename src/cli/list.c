/* fwdlab list: the shipped scenarios, and every key. The manual's table of keys, their man page and
 * the shell's completion are made here too. */
#include <ctype.h>

#include "commands.h"
#include "common/memory.h"
#include "plan/keys.h"
#include "plan/scenario.h"

#define FLOOD_GROUP "flood."

static bool list_scenarios(void)
{
    json_auto_t *names = scenario_names();
    puts("Scenarios (fwdlab run NAME)");
    for (size_t i = 0; i < json_array_size(names); i++) {
        const char *name = json_string_value(json_array_get(names, i));
        AUTO(scenario_free) struct scenario scenario;
        if (!scenario_load(name, &scenario))
            return false;
        printf("  %-18s %s\n", name, scenario.title ?: "");
    }
    return true;
}

static void print_plain(const struct key *key, const char *name, const char *values)
{
    printf("  %-15s %s%s%s\n  %-15s   %s\n", name, values, *key->fallback ? "; default " : "",
           key->fallback, "", key->help);
}

static void print_markdown(const struct key *key, const char *name, const char *values)
{
    printf("| `%s` | %s | %s | %s |\n", name, values, key->fallback, key->help);
}

static void put_scdoc(const char *markup, const char *text)
{
    fputs(markup, stdout);
    for (; *text; text++)
        printf("%s%c", strchr("\\*_", *text) ? "\\" : "", *text);
}

static void print_scdoc(const struct key *key, const char *name, const char *values)
{
    put_scdoc("*", name);
    put_scdoc("* = ", values);
    put_scdoc(*key->fallback ? "; default " : "", key->fallback);
    put_scdoc("\n\t", key->help);
    puts("\n");
}

static void list_keys(const char *heading,
                      void (*print)(const struct key *key, const char *name, const char *values))
{
    fputs(heading, stdout);
    for (const struct key *key = keys; key < keys + key_count; key++) {
        AUTO_FREE char *name = format_text("%s%s", key->name, key_is_group(key) ? "NAME" : "");
        AUTO_FREE char *values = key_values(key);
        print(key, name, values);
    }
}

static void offer_names(void)
{
    json_auto_t *names = scenario_names();
    for (size_t i = 0; i < json_array_size(names); i++)
        puts(json_string_value(json_array_get(names, i)));
    for (const struct key *key = keys; key < keys + key_count; key++) {
        if (strcmp(key->name, FLOOD_GROUP) != 0)
            printf("%s%s\n", key->name, key_is_group(key) ? "" : "=");
        if (key_describes_traffic(key))
            printf(FLOOD_GROUP "%s=\n", key->name);
    }
}

/* `value` is one item of a key's help, such as "null", "view4:N", "pcap:FILE" or "1 to 8". */
static void offer_value(const char *name, const char *value)
{
    const char *colon = strchr(value, ':'), *tail = colon ? colon + 1 : value;
    if (strchr(value, ' '))
        return;
    bool is_path = strstr(tail, "FILE") || strstr(tail, "DIR") || strstr(tail, ".lua");
    if (!isupper((unsigned char)*tail))
        printf("%s=%s\n", name, value);
    else if (is_path || colon)
        printf("%s=%.*s%s\n", name, (int)(tail - value), value, is_path ? "FILE" : "");
}

static void offer_values(const char *name)
{
    const struct key *key = key_find(name);
    if (key && strcmp(key->name, FLOOD_GROUP) == 0)
        key = key_find(name + strlen(FLOOD_GROUP));
    if (!key)
        return;
    if (*key->fallback)
        offer_value(name, key->fallback);
    AUTO_FREE char *values = key_values(key);
    for (char *value = values, *end; value; value = end ? end + strlen(", ") : NULL) {
        end = strstr(value, ", ");
        if (end)
            *end = '\0';
        offer_value(name, value);
    }
}

/* Prints the words that may stand where `word` does, for the shell to choose from. One that ends
 * in FILE has a file's name there. */
static void complete(const char *word)
{
    AUTO_FREE char *name = format_text("%.*s", (int)strcspn(word, "="), word);
    if (strchr(word, '='))
        offer_values(name);
    else
        offer_names();
}

int command_list(int argc, const char **argv)
{
    int markdown = 0, scdoc = 0;
    AUTO_FREE char *partial = NULL;
    const struct poptOption table[] = {
        {"markdown", 0, POPT_ARG_NONE, &markdown, 0, "only the keys, as the manual's table", NULL},
        {"scdoc", 0, POPT_ARG_NONE | POPT_ARGFLAG_DOC_HIDDEN, &scdoc, 0, NULL, NULL},
        {"complete", 0, POPT_ARG_STRING | POPT_ARGFLAG_DOC_HIDDEN, &partial, 0, NULL, NULL},
        POPT_TABLEEND};
    struct operands words = parse_options(argc, argv, table, "");
    if (words.count) {
        failure_set("list takes no argument, and got '%s'", words.words[0]);
        return report_failure(EXIT_BAD_USAGE);
    }
    if (partial)
        complete(partial);
    else if (scdoc)
        list_keys("", print_scdoc);
    else if (markdown)
        list_keys("| Key | Values | Default | Meaning |\n| --- | --- | --- | --- |\n",
                  print_markdown);
    else if (list_scenarios())
        list_keys("\nKeys (KEY=VALUE; one that is given more than once is an axis)\n", print_plain);
    else
        return report_failure(EXIT_BAD_USAGE);
    return EXIT_DONE;
}
