/* fwdlab doctor: what a machine or a lab can do, and what will add noise. */
#include "doctor/doctor.h"

#include <stdlib.h>
#include <unistd.h>

#include "commands.h"
#include "common/machine.h"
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

static bool write_file(const char *path, const struct cell *cell, json_t *findings, json_t *runs)
{
    json_auto_t *all =
        json_pack("{s:s, s:O, s:o, s:O, s:O}", "fwdlab", FWDLAB_VERSION, "params", cell->params,
                  "machine", machine_describe(), "findings", findings, "runs", runs);
    AUTO_FCLOSE FILE *file = fopen(path, "we");
    return (file && json_dumpf(all, file, JSON_INDENT(1) | JSON_REAL_PRECISION(10)) == 0 &&
            fputc('\n', file) != EOF && fflush(file) == 0) ||
           fail("cannot write %s: %m", path);
}

int command_doctor(int argc, const char **argv)
{
    int json = 0, quick = 0;
    AUTO_FREE char *out = NULL;
    const struct poptOption table[] = {
        {"json", 0, POPT_ARG_NONE, &json, 0, "print each finding as a line of JSON", NULL},
        {"out", 'o', POPT_ARG_STRING, &out, 0, "write the findings and their evidence to one file",
         "FILE"},
        {"quick", 0, POPT_ARG_NONE, &quick, 0, "probe a lab's cables, without the acceptance run",
         NULL},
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
    json_auto_t *runs = json_object();
    json_auto_t *findings = doctor_examine(&cell, arguments, quick ? NULL : runs);
    if (json)
        print_lines(findings);
    else
        findings_print(findings, stdout);
    if (out && !write_file(out, &cell, findings, runs))
        return report_failure(EXIT_BAD_RESULT);
    return findings_have_problem(findings) ? EXIT_BAD_RESULT : EXIT_DONE;
}
