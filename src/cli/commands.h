/* The subcommands of fwdlab, a file for each, and what they share. */
#pragma once

#include <popt.h>
#include <stdbool.h>

enum exit_status {
    EXIT_DONE = 0,
    EXIT_BAD_RESULT = 1,    /* an invalid or failed measurement, or a regression */
    EXIT_BAD_USAGE = 2,     /* found before anything was touched */
    EXIT_SIGNAL_BASE = 128, /* plus the signal that stopped it */
};

/* argv[0] is "fwdlab COMMAND". Each returns the exit status. */
int command_bisect(int argc, const char **argv);
int command_compare(int argc, const char **argv);
int command_doctor(int argc, const char **argv);
int command_list(int argc, const char **argv);
int command_live(int argc, const char **argv);
int command_report(int argc, const char **argv);
int command_routes(int argc, const char **argv);
int command_run(int argc, const char **argv);
int command_show(int argc, const char **argv);
int command_trend(int argc, const char **argv);

/* Prints the failure message and returns `status`. */
int report_failure(enum exit_status status);

/* A percentage; NULL gives the default. */
bool parse_threshold(const char *text, double *share);

struct operands {
    const char **words; /* valid until the program ends */
    int count;
};

/* Fills the options' variables and returns the other words. `options` ends with POPT_TABLEEND.
 * It ends the program itself after --help or a bad option. */
struct operands parse_options(int argc, const char **argv, const struct poptOption *options,
                              const char *usage);
