/* fwdlab: picks the subcommand. */
#include <locale.h>
#include <string.h>

#include "commands.h"
#include "common/memory.h"
#include "common/text.h"
#include "host/output.h"
#include "measure/measure.h"
#include "plan/scenario.h"
#include "privilege.h"

static const struct command {
    const char *name;
    int (*run)(int argc, const char **argv);
    const char *help;
    bool starts_labs;
} commands[] = {
    {"run", command_run, "run a campaign: [SCENARIO] [KEY=VALUE]...", true},
    {"live", command_live, "send until stopped, and watch each second: [KEY=VALUE]...", true},
    {"list", command_list, "the shipped scenarios, and every key", false},
    {"routes", command_routes, "describe a route table", false},
    {"show", command_show, "print results as a table, JSON, CSV or Markdown", false},
    {"compare", command_compare, "differences between results, with confidence intervals", false},
    {"trend", command_trend, "campaigns in time order, and where a result changed", false},
    {"report", command_report, "write results as one HTML page", false},
    {"bisect", command_bisect, "find the kernel commit that made a metric worse", true},
    {"doctor", command_doctor, "what this machine or lab can do, and what will add noise", true},
};

static int print_usage(FILE *out, enum exit_status status)
{
    fputs("Usage: fwdlab COMMAND [ARGUMENT]...\n\n", out);
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        fprintf(out, "  %-9s %s\n", commands[i].name, commands[i].help);
    fputs("\n'fwdlab COMMAND --help' gives a command's options.\n", out);
    return status;
}

/* "fwdlab xdp" and "fwdlab src=random" lack their command. */
static bool is_word_of_run(const char *word)
{
    return strchr(word, '=') || has_ending(word, ".lua") || scenario_is_shipped(word);
}

static int dispatch(int argc, const char **argv)
{
    if (strcmp(argv[0], "--help") == 0 || strcmp(argv[0], "-h") == 0 ||
        strcmp(argv[0], "help") == 0)
        return print_usage(stdout, EXIT_DONE);
    if (strcmp(argv[0], "--version") == 0) {
        puts("fwdlab " FWDLAB_VERSION);
        return EXIT_DONE;
    }
    struct suggestion suggestion = {.typed = argv[0]};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (strcmp(argv[0], commands[i].name) == 0) {
            AUTO_FREE char *title = format_text("fwdlab %s", commands[i].name);
            argv[0] = title;
            return give_up_root(commands[i].starts_labs) ? commands[i].run(argc, argv)
                                                         : report_failure(EXIT_BAD_USAGE);
        }
        suggestion_offer(&suggestion, commands[i].name);
    }
    if (is_word_of_run(argv[0]))
        failure_set("unknown command '%s'; did you mean 'run %s'?", argv[0], argv[0]);
    else
        (void)fail_suggesting(&suggestion, "unknown command '%s'", argv[0]);
    return report_failure(EXIT_BAD_USAGE);
}

int main(int argc, const char **argv)
{
    output_open();
    setlocale(LC_CTYPE, "C.UTF-8");
    measures_declare();
    if (argc < 2)
        return print_usage(stderr, EXIT_BAD_USAGE);
    int status = dispatch(argc - 1, argv + 1);
    return output_close() ? status : report_failure(EXIT_BAD_RESULT);
}
