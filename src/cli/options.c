/* Options and error reporting for every subcommand. */
#include <stdlib.h>
#include <string.h>

#include "commands.h"
#include "common/memory.h"
#include "common/text.h"
#include "results/stats/comparison.h"

int report_failure(enum exit_status status)
{
    AUTO_FREE char *message = printable(failure_message());
    fprintf(stderr, "fwdlab: %s\n", message);
    return status;
}

bool parse_threshold(const char *text, double *share)
{
    double percent = 100 * DEFAULT_THRESHOLD;
    const char *rest = text ? scan_scaled(text, &percent) : "";
    *share = percent / 100;
    if (!rest || (*rest && strcmp(rest, "%") != 0) || percent >= 100)
        return fail("--threshold '%s' is not a percentage below 100, such as 2%%", text);
    return true;
}

static void explain_bad_option(const char *typed, int error, const struct poptOption *options)
{
    const char *start = typed + strspn(typed, "-");
    AUTO_FREE char *name = format_text("%.*s", (int)strcspn(start, "="), start);
    struct suggestion suggestion = {.typed = name, .before = "--"};
    for (const struct poptOption *option = options; option->longName; option++)
        suggestion_offer(&suggestion, option->longName);
    if (error == POPT_ERROR_BADOPT)
        (void)fail_suggesting(&suggestion, "unknown option '%s'", typed);
    else
        failure_set("%s: %s", typed, poptStrerror(error));
}

struct operands parse_options(int argc, const char **argv, const struct poptOption *options,
                              const char *usage)
{
    static poptContext context; /* owns the words that are returned */
    const struct poptOption table[] = {
        {NULL, 0, POPT_ARG_INCLUDE_TABLE, (void *)options, 0, NULL, NULL},
        POPT_AUTOHELP POPT_TABLEEND};
    context = poptGetContext(NULL, argc, argv, table, 0);
    poptSetOtherOptionHelp(context, usage);
    int result = poptGetNextOpt(context);
    if (result < -1) {
        explain_bad_option(poptBadOption(context, 0), result, options);
        exit(report_failure(EXIT_BAD_USAGE));
    }
    struct operands operands = {.words = poptGetArgs(context)};
    while (operands.words && operands.words[operands.count])
        operands.count++;
    return operands;
}
