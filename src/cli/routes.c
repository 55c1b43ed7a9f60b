/* fwdlab routes: describes a table, or lists its prefixes. */
#include <stdlib.h>

#include "commands.h"
#include "common/memory.h"
#include "common/text.h"
#include "routes/read/file.h"
#include "routes/summary.h"

static bool parse_choice(const char *value, const char *first, const char *second, bool *is_first)
{
    *is_first = strcmp(value, first) == 0;
    return *is_first || strcmp(value, second) == 0 ||
           fail("'%s' is neither %s nor %s", value, first, second);
}

static bool set_family(const char *value, struct table_request *request)
{
    bool is_ipv4;
    if (!parse_choice(value, "4", "6", &is_ipv4))
        return false;
    request->family = is_ipv4 ? 4 : 6;
    return true;
}

static bool set_subset(const char *value, struct table_request *request)
{
    uint64_t count;
    if (!parse_count(value, 1, FILE_ROUTES_MAX, &count))
        return false;
    request->subset = count;
    return true;
}

static bool set_seed(const char *value, struct table_request *request)
{
    return parse_count(value, 0, UINT64_C(1) << 53, &request->seed);
}

static bool set_addresses(const char *value, struct table_request *request)
{
    return parse_choice(value, "lab", "real", &request->folded);
}

static const struct setting {
    const char *key;
    bool (*set)(const char *value, struct table_request *request);
} settings[] = {{"family", set_family},
                {"subset", set_subset},
                {"seed", set_seed},
                {"addresses", set_addresses}};

static bool apply_setting(const char *word, struct table_request *request)
{
    const char *equals = strchr(word, '=');
    if (!equals)
        return fail("'%s' is not KEY=VALUE; give one table, and give it first", word);
    AUTO_FREE char *key = format_text("%.*s", (int)(equals - word), word);
    struct suggestion suggestion = {.typed = key};
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        if (strcmp(key, settings[i].key) == 0)
            return settings[i].set(equals + 1, request) || fail_context("%s", key);
        suggestion_offer(&suggestion, settings[i].key);
    }
    return fail_suggesting(&suggestion, "unknown key '%s'", key);
}

static bool parse_request(struct operands operands, struct table_request *request)
{
    if (!operands.count)
        return fail("name a table: a file, or a kind and a count such as view4:1k");
    *request = (struct table_request){.name = operands.words[0], .folded = true, .seed = 1};
    if (strncmp(request->name, "routes=", 7) == 0)
        request->name += 7;
    for (int i = 1; i < operands.count; i++)
        if (!apply_setting(operands.words[i], request))
            return false;
    return true;
}

static bool list_prefixes(const struct table_request *request)
{
    int families[2];
    size_t count;
    if (!table_families(request, families, &count))
        return false;
    for (size_t i = 0; i < count; i++) {
        struct table_request one = *request;
        one.family = families[i];
        AUTO(table_free) struct table table = {0};
        if (!table_load(&one, &table))
            return false;
        char text[PREFIX_TEXT_BYTES];
        for (size_t j = 0; j < table.count; j++)
            puts(prefix_format(&table.prefixes[j], table.family, text));
    }
    return true;
}

static bool describe(const struct table_request *request, bool as_json)
{
    struct summary summary;
    if (!summary_make(request, &summary))
        return false;
    if (as_json)
        summary_print_json(&summary, stdout);
    else
        summary_print(&summary, stdout);
    return true;
}

int command_routes(int argc, const char **argv)
{
    int json = 0, list = 0;
    const struct poptOption options[] = {
        {"json", 0, POPT_ARG_NONE, &json, 0, "print the description as JSON", NULL},
        {"list", 0, POPT_ARG_NONE, &list, 0, "print the prefixes as they are installed", NULL},
        POPT_TABLEEND};
    struct operands operands = parse_options(
        argc, argv, options, "TABLE [family=4|6] [subset=N] [seed=N] [addresses=lab|real]");
    struct table_request request;
    bool done = json && list ? fail("choose one of --json and --list")
                             : parse_request(operands, &request) &&
                                   (list ? list_prefixes(&request) : describe(&request, json));
    return done ? EXIT_DONE : report_failure(EXIT_BAD_USAGE);
}
