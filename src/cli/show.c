/* fwdlab show: results as a table, JSON, CSV or Markdown. */
#include "results/render/show.h"
#include "commands.h"
#include "common/fail.h"
#include "plan/numbers.h"
#include "results/render/export.h"

int command_show(int argc, const char **argv)
{
    int json = 0, csv = 0, markdown = 0;
    const struct poptOption options[] = {
        {"json", 0, POPT_ARG_NONE, &json, 0, "every key and metric, as JSON", NULL},
        {"csv", 0, POPT_ARG_NONE, &csv, 0, "every key and metric, as CSV", NULL},
        {"markdown", 0, POPT_ARG_NONE, &markdown, 0, "the table, as Markdown", NULL},
        POPT_TABLEEND};
    struct operands folders = parse_options(argc, argv, options, "[OPTION] DIR...");
    enum output_format format = json ? OUTPUT_JSON : markdown ? OUTPUT_MARKDOWN : OUTPUT_TABLE;
    if (json + csv + markdown > 1)
        failure_set("choose one of --json, --csv and --markdown");
    else if (!folders.count)
        failure_set("name a campaign's folder: fwdlab show DIR...");
    else if (csv ? export_csv(folders.words, (size_t)folders.count, key_number, stdout)
                 : show_folders(folders.words, (size_t)folders.count, format, stdout))
        return EXIT_DONE;
    return report_failure(EXIT_BAD_USAGE);
}
