/* fwdlab doctor: what a machine or a lab can do, and what will add noise. */
#include "doctor/doctor.h"

#include <stdlib.h>
#include <unistd.h>

#include "commands.h"
#include "common/memory.h"
#include "common/stop.h"
#include "host/launcher.h"
#include "lab/lab.h"
#include "plan/plan.h"

static char *join(struct operands words)
{
    char *text = format_text("%s", "");
    for (int i = 0; i < words.count; i++) {
        AUTO_FREE char *before = text;
        text = format_text("%s %s", before, words.words[i]);
    }
    return text;
}

static bool read_cell(struct operands words, struct plan *plan, struct cell *cell)
{
    return plan_build(words.words, (size_t)words.count, plan) &&
           (plan->cell_count == 1 ||
            fail("the doctor examines one lab at a time; give each key one value")) &&
           plan_cell(plan, 0, cell);
}

static void print_lines(const json_t *findings)
{
    for (size_t i = 0; i < json_array_size(findings); i++) {
        json_dumpf(json_array_get(findings, i), stdout, JSON_COMPACT);
        putchar('\n');
    }
}

int command_doctor(int argc, const char **argv)
{
    int json = 0;
    const struct poptOption table[] = {
        {"json", 0, POPT_ARG_NONE, &json, 0, "print each finding as a line of JSON", NULL},
        POPT_TABLEEND};
    struct operands words = parse_options(argc, argv, table, "[lab=LAB] [KEY=VALUE]...");
    AUTO(plan_free) struct plan plan = {0};
    AUTO(cell_free) struct cell cell = {0};
    if (!read_cell(words, &plan, &cell))
        return report_failure(EXIT_BAD_USAGE);
    if (cell.lab->needs_root && (words.count || geteuid() == 0))
        launcher_start_as_root(); /* without, there is only less to tell */
    stop_on_signals();
    AUTO_FREE char *arguments = join(words);
    json_auto_t *findings = doctor_examine(&cell, arguments);
    if (json)
        print_lines(findings);
    else
        findings_print(findings, stdout);
    return findings_have_problem(findings) ? EXIT_BAD_RESULT : EXIT_DONE;
}
