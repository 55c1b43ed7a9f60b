/* fwdlab report: results as one HTML page. */
#include "report/report.h"
#include "commands.h"
#include "common/memory.h"
#include "common/text.h"

int command_report(int argc, const char **argv)
{
    AUTO_FREE char *out = NULL;
    const struct poptOption options[] = {
        {"out", 'o', POPT_ARG_STRING, &out, 0,
         "the file to write (default: " REPORT_FILE " in the first DIR)", "FILE"},
        POPT_TABLEEND};
    struct operands folders = parse_options(argc, argv, options, "[OPTION] DIR...");
    if (!folders.count) {
        failure_set("name a campaign's folder: fwdlab report DIR...");
        return report_failure(EXIT_BAD_USAGE);
    }
    if (!report_write(folders.words, (size_t)folders.count, out))
        return report_failure(EXIT_BAD_USAGE);
    AUTO_FREE char *shown = printable(out ?: folders.words[0]);
    printf("%s%s\n", shown, out ? "" : "/" REPORT_FILE);
    return EXIT_DONE;
}
