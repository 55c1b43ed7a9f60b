/* fwdlab list: the shipped scenarios, and every key. */
#include "commands.h"
#include "common/memory.h"
#include "plan/keys.h"
#include "plan/scenario.h"

static bool list_scenarios(void)
{
    json_auto_t *names = scenario_names();
    puts("Scenarios (fwdlab run NAME)");
    for (size_t i = 0; i < json_array_size(names); i++) {
        const char *name = json_string_value(json_array_get(names, i));
        AUTO(plan_free) struct plan plan = {.grids = json_array()};
        if (!scenario_load(name, &plan))
            return false;
        printf("  %-13s %s\n", name, plan.title ? plan.title : "");
    }
    return true;
}

static void list_keys(bool markdown)
{
    puts(markdown ? "| Key | Values | Default | Meaning |\n| --- | --- | --- | --- |"
                  : "\nKeys (KEY=VALUE; one that is given more than once is an axis)");
    for (const struct key *key = keys; key < keys + key_count; key++) {
        AUTO_FREE char *name = format_text("%s%s", key->name, key_is_group(key) ? "NAME" : "");
        AUTO_FREE char *values = key_values(key);
        if (markdown)
            printf("| `%s` | %s | %s | %s |\n", name, values, key->fallback, key->help);
        else
            printf("  %-13s %s%s%s\n  %-13s   %s\n", name, values,
                   *key->fallback ? "; default " : "", key->fallback, "", key->help);
    }
}

int command_list(int argc, const char **argv)
{
    int markdown = 0;
    const struct poptOption table[] = {
        {"markdown", 0, POPT_ARG_NONE, &markdown, 0, "only the keys, as the manual's table", NULL},
        POPT_TABLEEND};
    struct operands words = parse_options(argc, argv, table, "");
    if (words.count ? !fail("list takes no argument, and got '%s'", words.words[0])
                    : !markdown && !list_scenarios())
        return report_failure(EXIT_BAD_USAGE);
    list_keys(markdown);
    return EXIT_DONE;
}
